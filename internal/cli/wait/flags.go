package wait

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"genstamp.io/genstamp/internal/core/release"
)

// Flags are those of every command that ends with the gate.
type Flags struct {
	set          *pflag.FlagSet
	goals, skips []string
	goal         release.Goal
	timeout      time.Duration
	logs         bool
}

// Add adds the flags to a command.
func (f *Flags) Add(cmd *cobra.Command) {
	f.set = pflag.NewFlagSet("gate", pflag.ContinueOnError)
	f.set.StringArrayVar(&f.goals, "for", []string{"ready"},
		"the `GOAL`: ready, current, address, create, condition=TYPE or condition=TYPE=STATUS; may be repeated")
	f.set.DurationVar(&f.timeout, "timeout", 5*time.Minute, "how long to wait; 0 looks once")
	f.set.DurationVar(&f.goal.MinUptime, "min-uptime", release.MinUptime, "how long one pod of each workload must have run")
	f.set.DurationVar(&f.goal.Settle, "settle", release.Settle,
		"how long until a status that names no generation is believed, unless it is written sooner")
	f.set.DurationVar(&f.goal.StableFor, "stable-for", 0, "how long everything must stay done")
	f.set.StringArrayVar(&f.skips, "skip", nil,
		"pass over `TYPE[/NAME]` or TYPE/NAMESPACE/NAME, and all beneath it; may be repeated")
	f.set.BoolVar(&f.goal.Shallow, "shallow", false, "judge only the objects themselves, and not their pods or what else is beneath them")
	f.set.BoolVar(&f.goal.FailFast, "fail-fast", false, "end the wait once it looks hopeless, as at a container's third crash")
	f.set.BoolVar(&f.goal.Strict, "strict", false, "exit 2 where an object would pass as unverified")
	f.set.BoolVar(&f.logs, "logs", false, "show a failed container's last lines even outside a terminal; they may hold passwords")
	cmd.Flags().AddFlagSet(f.set)
}

// Given returns the name of one of the flags that the user gave, or "".
func (f *Flags) Given() (name string) {
	f.set.VisitAll(func(flag *pflag.Flag) {
		if flag.Changed {
			name = flag.Name
		}
	})
	return name
}

// Options checks the flags. The caller has yet to set Config and Started.
func (f *Flags) Options(cmd *cobra.Command) (Options, error) {
	options := Options{Goal: f.goal, Timeout: f.timeout, Logs: f.logs, Out: cmd.OutOrStdout(), Log: cmd.ErrOrStderr()}
	for _, text := range f.goals {
		if err := options.Goal.Add(text); err != nil {
			return options, fmt.Errorf("--for: %w", err)
		}
	}
	for _, text := range f.skips {
		skip, err := release.ParseSkip(text)
		if err != nil {
			return options, fmt.Errorf("--skip: %w", err)
		}
		options.Goal.Skips = append(options.Goal.Skips, skip)
	}
	for _, name := range []string{"timeout", "min-uptime", "settle", "stable-for"} {
		if duration, _ := f.set.GetDuration(name); duration < 0 {
			return options, fmt.Errorf("--%s must not be negative", name)
		}
	}
	switch {
	case f.goal.Shallow && f.goal.FailFast:
		return options, errors.New("--fail-fast looks beneath the objects, and --shallow does not: give one")
	case !options.Goal.Ready && slices.ContainsFunc([]string{"fail-fast", "min-uptime", "settle", "strict"}, f.set.Changed):
		return options, errors.New("--fail-fast, --min-uptime, --settle and --strict need --for=ready")
	}
	return options, nil
}

// Format is the flag -o.
type Format string

// The formats. Text is also the zero value.
const (
	Text   Format = "text"
	JSON   Format = "json"
	GitHub Format = "github"
)

// AddFlag adds -o to a command.
func (f *Format) AddFlag(cmd *cobra.Command) {
	cmd.Flags().StringVarP((*string)(f), "output", "o", string(Text), "text, json, or github for annotations and a step summary too")
}

// Check refuses any other value than the three.
func (f Format) Check() error {
	if !slices.Contains([]Format{Text, JSON, GitHub}, f) {
		return fmt.Errorf("-o: expected text, json or github, found %q", string(f))
	}
	return nil
}
