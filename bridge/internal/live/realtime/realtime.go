// Package realtime gives a process real-time priority, within a budget of CPU time.
//
// All of its threads get the same priority. Go moves a goroutine from thread to thread, and
// any thread may hold a lock of the runtime, or be the one that the garbage collector waits
// for. So one thread left at normal priority could hold up the tick for as long as the machine
// is busy. The policy is round-robin, so that a thread that spins cannot shut out its peers.
package realtime

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"
	"unsafe"

	"go.uber.org/zap"
	"golang.org/x/sys/unix"
)

const (
	// ExecutivePriority is below the 50 of the kernel's interrupt threads and of ros2_control's loop.
	ExecutivePriority = 40
	// GuardianPriority is higher, so that an executive that spins cannot keep its guardian from running.
	GuardianPriority = ExecutivePriority + 1

	checkGap = 100 * time.Millisecond
)

// Start gives every thread of the process a real-time priority, which later threads inherit, until
// stop is called. If the system refuses, that is logged, and the process runs at normal priority.
// The middleware's threads get it too, since a tick can wait for any thread in Go's scheduler or garbage collector.
func Start(priority int, log *zap.Logger) (stop func()) {
	if err := setAll(priority); err != nil {
		log.Error(fmt.Sprintf("real-time priority %d was refused, so this process runs at normal priority: %v. "+
			"Allow it with LimitRTPRIO=%[3]d in the systemd unit, \"USER - rtprio %[3]d\" in /etc/security/limits.conf, "+
			"or docker run --ulimit rtprio=%[3]d. A cgroup whose cpu.rt_runtime_us is 0 refuses it too",
			priority, errors.Join(err, setAll(0)), GuardianPriority))
		return func() {}
	}
	log.Info(fmt.Sprintf("running at real-time priority %d", priority))
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		if err := errors.Join(keepToBudget(priority, log, stopping), setAll(0)); err != nil {
			log.Error("real-time priority has ended: " + err.Error())
		}
	}()
	return func() {
		close(stopping)
		<-stopped
	}
}

// keepToBudget runs even beside a goroutine that never yields, since Go preempts that.
func keepToBudget(priority int, log *zap.Logger, stopping <-chan struct{}) error {
	checks := time.NewTicker(checkGap)
	defer checks.Stop()
	var b budget
	last, lastUsed, allowed := time.Now(), cpuTime(), true
	for {
		select {
		case <-stopping:
			return nil
		case <-checks.C:
		}
		now, used, wasAllowed := time.Now(), cpuTime(), allowed
		allowed = b.allows(now.Sub(last), used-lastUsed)
		last, lastUsed = now, used
		switch {
		case wasAllowed && !allowed:
			if err := setAll(0); err != nil {
				return err
			}
			log.Warn(fmt.Sprintf("giving up real-time priority, so as not to starve the machine: this process uses over "+
				"half a core. It returns after %v of less. Look for a slow node, or a topic that floods", penaltyTime))
		case allowed && !wasAllowed:
			if err := setAll(priority); err != nil {
				return err
			}
			log.Info(fmt.Sprintf("back at real-time priority %d", priority))
		}
	}
}

func cpuTime() time.Duration {
	var used unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &used) // It fails only for an unknown clock.
	return time.Duration(used.Nano())
}

// setAll sets the priority of every thread, where 0 is normal. A thread that is not
// yet set may start another meanwhile, so it goes on until it finds no new one.
func setAll(priority int) error {
	done := map[string]bool{}
	for found := true; found; {
		threads, err := os.ReadDir("/proc/self/task")
		if err != nil {
			return err
		}
		found = false
		for _, thread := range threads {
			if done[thread.Name()] {
				continue
			}
			done[thread.Name()], found = true, true
			if err := set(thread.Name(), priority); err != nil {
				return err
			}
		}
	}
	return nil
}

// set calls sched_setscheduler, which unlike sched_setattr keeps the thread's nice value.
func set(thread string, priority int) error {
	id, err := strconv.Atoi(thread)
	if err != nil {
		return err
	}
	policy, param := unix.SCHED_RR, int32(priority)
	if priority == 0 {
		policy = unix.SCHED_NORMAL
	}
	_, _, errno := unix.RawSyscall(unix.SYS_SCHED_SETSCHEDULER, uintptr(id), uintptr(policy),
		uintptr(unsafe.Pointer(&param)))
	if errno != 0 && errno != unix.ESRCH {
		return errno
	}
	return nil
}
