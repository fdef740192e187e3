package bed

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

// Check returns an error unless the command ended with this code, and printed each of the texts.
func (r Result) Check(exitCode int, texts ...string) error {
	output := r.Stdout + r.Stderr
	if r.ExitCode != exitCode {
		return fmt.Errorf("%s: exit %d, want %d\n%s", r.Command, r.ExitCode, exitCode, output)
	}
	for _, text := range texts {
		if !strings.Contains(output, text) {
			return fmt.Errorf("%s did not print %q:\n%s", r.Command, text, output)
		}
	}
	return nil
}

// Expect ends the test unless Result.Check passes.
func Expect(t testing.TB, r Result, exitCode int, texts ...string) {
	t.Helper()
	Must(t, r.Check(exitCode, texts...))
}

// Same returns an error unless the two values are equal.
func Same[T comparable](what string, got, want T) error {
	if got != want {
		return fmt.Errorf("%s is %v, want %v", what, got, want)
	}
	return nil
}

// Unless returns an error unless a condition holds.
func Unless(holds bool, otherwise string) error {
	if holds {
		return nil
	}
	return errors.New(otherwise)
}
