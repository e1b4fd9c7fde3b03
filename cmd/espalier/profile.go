//go:build profile

package main

import (
	"log"
	"os"
	"runtime"
	"runtime/pprof"
	"slices"
	"time"
)

// With this tag, espalier run profiles its first 45 s for scripts/profile.sh. It cannot wait for its end: tests kill it.
func init() {
	if !slices.Contains(os.Args, "run") {
		return
	}
	file, err := os.Create(os.Getenv("ESPALIER_PROFILE"))
	if err == nil {
		runtime.SetCPUProfileRate(1000) // At the usual 100 Hz, most of a reaction's calls are never seen.
		err = pprof.StartCPUProfile(file)
	}
	if err != nil {
		log.Fatal(err)
	}
	time.AfterFunc(45*time.Second, pprof.StopCPUProfile)
}
