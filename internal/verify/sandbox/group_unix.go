//go:build unix

package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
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

// makeTether opens a named pipe that only this process writes to. It ends when verify does, even by SIGKILL.
func makeTether(dir string) (release func(), err error) {
	path := filepath.Join(dir, "tether")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		return nil, err
	}
	pipe, err := os.OpenFile(path, os.O_RDWR, 0)
	return func() { pipe.Close() }, err
}

// tethered returns a script that becomes the program, and leaves a watcher in its process group to kill that when the
// tether ends. A parent-death signal would not reach what make or go run starts. Where no script can run from dir,
// it returns the program.
func tethered(dir, program string) string {
	quote := func(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
	script := fmt.Sprintf("#!/bin/sh\n( (read -r _ <%s; kill -s KILL -- -$$) >/dev/null 2>&1 & )\nexec %s \"$@\"\n",
		quote(filepath.Join(dir, "tether")), quote(program))
	path := filepath.Join(dir, "run-"+filepath.Base(program))
	if os.WriteFile(path, []byte(script), 0o700) != nil {
		return program
	}
	if _, err := exec.LookPath(path); err != nil {
		return program
	}
	return path
}
