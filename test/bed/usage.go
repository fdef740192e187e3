package bed

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
)

// Usage is what a run of a program printed and cost.
type Usage struct {
	Output       string
	Elapsed, CPU time.Duration
	Megabytes    float64
}

// Measure runs a program. It samples memory from /proc, as a child's rusage starts from its parent's.
func (b *Bed) Measure(t testing.TB, program string, exitCode int, args ...string) Usage {
	var stdout bytes.Buffer
	var megabytes float64
	cmd := b.Command(program, args...)
	cmd.Stdout, cmd.Stderr = &stdout, os.Stderr
	began, exited := time.Now(), make(chan error)
	Must(t, cmd.Start())
	go func() { exited <- cmd.Wait() }()
	for {
		select {
		case <-exited:
			Must(t, Same("the exit code of "+program, cmd.ProcessState.ExitCode(), exitCode))
			cpu := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
			return Usage{Elapsed: time.Since(began), CPU: cpu, Output: stdout.String(), Megabytes: megabytes}
		case <-time.After(5 * time.Millisecond):
			megabytes = max(megabytes, PeakMegabytes(cmd.Process.Pid))
		}
	}
}

// PeakMegabytes returns a process's highest resident memory so far, or 0 once it has ended.
func PeakMegabytes(pid int) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes float64
	_, _ = fmt.Sscan(peak, &kibibytes)
	return kibibytes * 1024 / 1e6
}

// AddShare adds one of several runs to their mean times and their peak memory.
func (u *Usage) AddShare(run Usage, runs time.Duration) {
	u.Elapsed, u.CPU, u.Megabytes = u.Elapsed+run.Elapsed/runs, u.CPU+run.CPU/runs, max(u.Megabytes, run.Megabytes)
}
