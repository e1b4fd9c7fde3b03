package demo

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/espalier-bt/espalier/config"
	"github.com/espalier-bt/espalier/internal/sim/model"
)

// robot is `espalier sim` in a process of its own.
type robot struct {
	cmd     *exec.Cmd
	input   io.Closer
	log     bytes.Buffer
	ended   chan struct{}
	summary *model.Summary
}

// startRobot returns once the robot's servers are up. It calls gone when the robot has exited.
func startRobot(world, folder string, domain int, gone func(), show func(model.Record)) (*robot, error) {
	text, err := config.Files.ReadFile("worlds/" + world + ".yaml")
	if err != nil {
		return nil, err
	}
	path := filepath.Join(folder, "world.yaml")
	self, err := os.Executable()
	if err := errors.Join(err, os.WriteFile(path, text, 0o600)); err != nil {
		return nil, err
	}
	r := &robot{cmd: exec.Command(self, "sim", path, "--loopback", "--json", "--exit-on-eof"), ended: make(chan struct{})}
	// Zenoh would log among the records, on standard output.
	r.cmd.Env, r.cmd.Stderr = append(os.Environ(), fmt.Sprint("ROS_DOMAIN_ID=", domain), "RUST_LOG=off"), &r.log
	// Ctrl-C is for the mission: the robot must still be there to be stopped.
	r.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if r.input, err = r.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	output, err := r.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := r.cmd.Start(); err != nil {
		return nil, err
	}
	ready := make(chan struct{})
	go func() {
		defer gone()
		defer close(r.ended)
		for records := json.NewDecoder(output); ; {
			var record model.Record
			if records.Decode(&record) != nil {
				return
			}
			show(record)
			r.summary = record.Summary
			if record.World != nil {
				close(ready)
			}
		}
	}()
	select {
	case <-ready:
		return r, nil
	case <-r.ended:
		return nil, r.stop()
	}
}

func (r *robot) stop() error {
	closeErr := r.input.Close()
	<-r.ended
	switch err := errors.Join(closeErr, r.cmd.Wait()); {
	case r.summary == nil:
		return fmt.Errorf("the simulated robot ended early: %w\n%s", err, bytes.TrimSpace(r.log.Bytes()))
	case r.summary.Collisions > 0:
		return errors.New("the robot had a collision")
	default:
		return err
	}
}
