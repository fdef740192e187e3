package ship

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"genstamp.io/genstamp/internal/cli/factory"
	"genstamp.io/genstamp/internal/cli/wait"
)

// process prepares a program that writes where ship does, but not into its JSON.
func (s *shipment) process(args []string) *exec.Cmd {
	process := exec.Command(args[0], args[1:]...)
	process.Stdin, process.Stdout, process.Stderr = s.cmd.InOrStdin(), s.options.Out, s.options.Log
	if s.options.Format == wait.JSON {
		process.Stdout = s.options.Log
	}
	return process
}

// run runs a process to its end, and passes signals on to it. The context of meanwhile ends when the process does.
// It returns why the process failed, or "". An error means that it did not start, or was interrupted.
func (s *shipment) run(process *exec.Cmd, meanwhile func(context.Context)) (failure string, err error) {
	ctx, signals := s.cmd.Context(), make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // As it is under nohup.
		signal.Notify(signals, syscall.SIGHUP)
	}
	defer signal.Stop(signals)
	brokenPipes := make(chan os.Signal, 1) // If the reader of our output has gone, there is still a folder to remove.
	signal.Notify(brokenPipes, syscall.SIGPIPE)
	defer signal.Stop(brokenPipes)
	if ctx.Err() != nil {
		return "", factory.ErrInterrupted
	}
	if err := process.Start(); err != nil {
		return "", fmt.Errorf("cannot start %s: %w", s.line.program(), err)
	}

	running, stop := context.WithCancel(ctx)
	ended, followed := make(chan error), make(chan struct{})
	go func() { ended <- process.Wait() }()
	go func() {
		defer close(followed)
		meanwhile(running)
	}()
	defer func() {
		stop()
		<-followed
	}()
	for interrupted := false; ; interrupted = true {
		select {
		case received := <-signals:
			_ = process.Process.Signal(received) // It may have ended. On Windows it has the console's signal already.
		case result := <-ended:
			if interrupted || ctx.Err() != nil {
				return "", factory.ErrInterrupted
			}
			if result != nil {
				failure = fmt.Sprintf("%s failed (%v)", s.line.program(), result)
			}
			return failure, nil
		}
	}
}

// apply runs the user's command while the gate follows, and returns the verdict.
func (s *shipment) apply(process *exec.Cmd, applied func(context.Context) (wait.Applied, error), afterwards func()) error {
	ctx, gate := s.cmd.Context(), wait.NewGate(s.cluster.Client, s.options)
	failure, err := s.run(process, func(running context.Context) {
		if !s.line.isDryRun {
			gate.Follow(running, applied)
		}
	})
	afterwards()
	switch {
	case err != nil:
		return err
	case s.line.isDryRun && failure == "":
		s.say("that was a dry run, so there is nothing to wait for")
		return nil
	case s.line.isDryRun:
		return gate.Fail(ctx, wait.Applied{}, failure)
	}
	shipped, err := applied(ctx)
	switch {
	case failure != "": // It may have failed before it applied anything.
		return gate.Fail(ctx, shipped, failure)
	case err != nil:
		return err
	}
	return gate.Wait(ctx, shipped)
}
