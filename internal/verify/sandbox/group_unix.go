//go:build unix

package sandbox

import (
	"os"
	"os/exec"
	"syscall"
)

const tempVariable = "TMPDIR"

func startInGroup(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

func signalGroup(leader *os.Process, kill bool) {
	signal := syscall.SIGTERM
	if kill {
		signal = syscall.SIGKILL
	}
	_ = syscall.Kill(-leader.Pid, signal) // The group may be empty by now.
}
