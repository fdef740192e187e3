package wait

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"genstamp.io/genstamp/internal/cli/output"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/release"
	"genstamp.io/genstamp/internal/core/workload"
	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/internal/kube/survey"
)

const (
	lastLines = 15
	// maxLogs bounds the requests. The next failure of a large release mostly has the cause of an earlier one.
	maxLogs = 20
)

// words returns a failed container's own words, or else the command that shows them. None is safe to print as it is.
type words func(release.Cause) []string

// showsWords is true only for someone at a terminal, or who asked: they may hold passwords, and CI logs are widely read.
func (o Options) showsWords() bool {
	return o.Logs || output.IsTerminal(o.Log) && os.Getenv("CI") == ""
}

func newWords(client *kube.Client, options Options) words {
	if !options.showsWords() {
		return logsCommand
	}
	type container struct {
		pod       object.Key
		name      string
		isRunning bool // so its log may grow
	}
	logs := map[container][]string{}
	return func(c release.Cause) []string {
		run, key := c.Run, container{c.Of.Key, c.Run.Container, c.Depth == workload.Starting}
		if run.Container != "" && (logs[key] == nil || key.isRunning) && len(logs) < maxLogs {
			ctx, cancel := context.WithTimeout(context.Background(), survey.Patience)
			defer cancel()
			log, err := client.Log(ctx, c.Of, run.Container, run.Previous, lastLines)
			logs[key] = quote(log, run.Message)
			if err != nil {
				logs[key] = slices.Concat(logs[key], []string{"its log cannot be read: " + err.Error()})
			}
		}
		if len(logs[key]) == 0 {
			return logsCommand(c)
		}
		return logs[key]
	}
}

// quote leaves out a termination message that only repeats the log.
func quote(log, message string) (lines []string) {
	if strings.HasPrefix(log, "unable to retrieve container logs") { // The kubelet has just removed that run.
		log = ""
	}
	if !strings.Contains(log, strings.TrimSpace(message)) {
		log = strings.TrimLeft(strings.TrimRight(log, "\n")+"\n"+message, "\n")
	}
	for line := range strings.Lines(log) {
		lines = append(lines, "| "+strings.TrimRight(line, "\r\n"))
	}
	return lines[max(0, len(lines)-2*lastLines):]
}

func logsCommand(c release.Cause) []string {
	if c.Run.Container == "" {
		return nil
	}
	command := fmt.Sprintf("its log: kubectl logs %s -n %s -c %s", c.Of.Name, c.Of.Namespace, c.Run.Container)
	if c.Run.Previous {
		command += " --previous"
	}
	return []string{command}
}
