package main

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestOneSIGTERMEndsACommandThatIsStillLoading(t *testing.T) {
	server := "--server=" + serveCRDs(t)
	for _, line := range []string{
		"check --config PIPE a.yaml", "tag --config PIPE", "check PIPE", "audit -f PIPE",
		"wait -f PIPE", "redeploy -f PIPE", "verify --crds PIPE -f PIPE --patch PIPE -- true",
	} {
		t.Run(line, func(t *testing.T) {
			t.Parallel()
			pipe := filepath.Join(t.TempDir(), "input.yaml")
			if err := syscall.Mkfifo(pipe, 0o600); err != nil {
				t.Fatal(err)
			}
			ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
			defer cancel()
			args := append([]string{"--kubeconfig=" + os.DevNull}, strings.Fields(strings.ReplaceAll(line, "PIPE", pipe))...)
			if !strings.HasPrefix(line, "verify") {
				args = append(args, server)
			}
			cmd := exec.CommandContext(ctx, "genstamp", args...)
			var stderr bytes.Buffer
			cmd.Stderr = &stderr
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			go func() {
				// This returns once the command has opened the pipe, which then stays silent.
				if writer, err := os.OpenFile(pipe, os.O_WRONLY, 0); err == nil {
					context.AfterFunc(ctx, func() { _ = writer.Close() })
					_ = cmd.Process.Signal(syscall.SIGTERM)
				}
			}()
			_ = cmd.Wait()
			if cmd.ProcessState.ExitCode() != 2 || !regexp.MustCompile("terminated|interrupted").Match(stderr.Bytes()) {
				t.Errorf("%v: %s", cmd.ProcessState, &stderr)
			}
		})
	}
}
