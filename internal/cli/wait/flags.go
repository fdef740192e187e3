package wait

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"genstamp.io/genstamp/internal/core/release"
)

// Flags are those that wait and redeploy --wait share.
type Flags struct {
	goals   []string
	goal    release.Goal
	timeout time.Duration
}

// Add adds the flags to a command.
func (f *Flags) Add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.goals, "for", nil, "the `GOAL`: ready, address, create, condition=TYPE or condition=TYPE=STATUS; may be repeated")
	flags.DurationVar(&f.timeout, "timeout", 5*time.Minute, "how long to wait; 0 looks once")
	flags.DurationVar(&f.goal.Settle, "settle", release.Settle, "with --for=ready, how long until a status that names no generation is believed, unless it is written sooner")
	flags.DurationVar(&f.goal.StableFor, "stable-for", 0, "how long everything must stay done")
	flags.BoolVar(&f.goal.Shallow, "shallow", false, "with --for=ready, judge only the objects themselves, and nothing beneath them")
	flags.BoolVar(&f.goal.FailFast, "fail-fast", false, "with --for=ready, end the wait once something beneath an object fails, such as a Pod in a crash loop")
	flags.BoolVar(&f.goal.Strict, "strict", false, "with --for=ready, exit 2 where an object would pass as unverified")
}

// Options checks the flags. The caller has yet to set Config and Started.
func (f *Flags) Options(cmd *cobra.Command) (Options, error) {
	options := Options{Goal: f.goal, Timeout: f.timeout, Out: cmd.OutOrStdout(), Log: cmd.ErrOrStderr()}
	for _, text := range f.goals {
		if err := options.Goal.Add(text); err != nil {
			return options, fmt.Errorf("--for: %w", err)
		}
	}
	switch {
	case f.timeout < 0:
		return options, errors.New("--timeout must not be negative")
	case f.goal.Settle < 0:
		return options, errors.New("--settle must not be negative")
	case f.goal.StableFor < 0:
		return options, errors.New("--stable-for must not be negative")
	case f.goal.Shallow && f.goal.FailFast:
		return options, errors.New("--fail-fast looks beneath the objects, and --shallow does not: give one")
	case options.Goal.Ready:
	case f.goal.FailFast:
		return options, errors.New("--fail-fast needs --for=ready")
	case f.goal.Strict || cmd.Flags().Changed("settle"):
		return options, errors.New("--settle and --strict need --for=ready")
	default:
		options.Goal.Settle = 0
	}
	return options, nil
}
