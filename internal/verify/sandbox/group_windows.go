package sandbox

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

const tempVariable = "TMP"

func startInGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// signalGroup ends the tree at the first call, as Windows has no gentler signal for a console program.
func signalGroup(leader *os.Process, kill bool) {
	if kill {
		_ = leader.Kill()
		return
	}
	_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(leader.Pid)).Run() // It may have ended by now.
}

func makeTether(string) (release func(), err error) { return func() {}, nil }

func tethered(_, program string) string { return program }
