// Package cli holds what the commands of the genstamp CLI share: global flags and exit codes.
package cli

import (
	"cmp"
	"context"
	"errors"

	"k8s.io/cli-runtime/pkg/genericclioptions"

	"genstamp.io/genstamp/pkg/config"
)

// The exit codes.
const (
	ExitOK       = 0
	ExitFindings = 1 // findings at deny level, faults found, or a wait that timed out
	ExitFailed   = 2 // could not do the job
)

// ErrFindings ends a command that has already reported its findings, with ExitFindings.
var ErrFindings = errors.New("findings were reported")

// ExitCode returns the exit code for a command's result.
func ExitCode(err error) int {
	switch {
	case err == nil:
		return ExitOK
	case errors.Is(err, ErrFindings):
		return ExitFindings
	default:
		return ExitFailed
	}
}

// Globals are the flags of the root command.
type Globals struct {
	Kube       *genericclioptions.ConfigFlags
	ConfigPath string

	loaded *config.Config
}

// Config returns the file that --config names, or the defaults. It reads the file once, since that may be a pipe.
func (g *Globals) Config() (_ *config.Config, err error) {
	if g.loaded == nil {
		g.loaded, err = config.Load(g.ConfigPath)
	}
	return g.loaded, err
}

// Load returns what read does, or an error as soon as ctx ends. Reading a pipe may never return, and parsing a
// large file takes a while. The command must end on that error, since read may still be running.
func Load[T any](ctx context.Context, read func() (T, error)) (T, error) {
	var loaded, none T
	done := make(chan error, 1)
	go func() {
		var err error
		loaded, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return loaded, cmp.Or(context.Cause(ctx), err) // The signal may have cut a pipe's input short.
	case <-ctx.Done():
		return none, context.Cause(ctx)
	}
}
