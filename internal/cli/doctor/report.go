package doctor

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"genstamp.io/genstamp/internal/cli/output"
	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/internal/text/safetext"
)

const (
	// maxNames is how many names of one list the text shows. JSON has them all.
	maxNames = 12
	// A policy engine's denial can run to pages.
	maxMessageLength = 1000
)

type report struct {
	Findings            []finding      `json:"findings"`
	Unchecked           []unchecked    `json:"unchecked"`
	Webhooks            webhookAnswers `json:"webhooks"`
	UnstampedNamespaces []string       `json:"unstampedNamespaces"`
	UnmonitoredGroups   []string       `json:"unmonitoredGroups"`

	cluster *cluster
	kinds   int
}

type webhookAnswers struct {
	CRDs  answer `json:"crds"`
	Stamp answer `json:"stamp"`
}

func (r *report) actions() (count int) {
	for _, f := range r.Findings {
		if f.NeedsAction {
			count++
		}
	}
	return count
}

func (r *report) incomplete() bool {
	return slices.ContainsFunc(r.Unchecked, func(u unchecked) bool { return u.incomplete })
}

func (r *report) writeJSON(w io.Writer) error { return output.JSON(w, r) }

func (r *report) writeText(w io.Writer) error {
	out := bufio.NewWriter(w)
	r.writeInstallation(out)
	r.writeFindings(out, "Needs action", true)
	r.writeFindings(out, "Needs no action", false)
	if len(r.Unchecked) > 0 {
		fmt.Fprint(out, "\nNot checked\n")
	}
	for _, u := range r.Unchecked {
		fmt.Fprintf(out, "  %s:\n    %s\n", u.Message, abbreviate(u.Subjects))
		if u.Example != "" {
			fmt.Fprintf(out, "    For example: %s\n", safetext.Clip(u.Example, maxMessageLength))
		}
	}
	fmt.Fprintf(out, "\nKinds examined: %d. Findings that need action: %d.\n", r.kinds, r.actions())
	if slices.ContainsFunc(r.Findings, func(f finding) bool { return f.remedy != "" }) {
		fmt.Fprintln(out, "`genstamp doctor -o values` prints Helm values that act on them.")
	}
	return out.Flush()
}

var answerTexts = map[answer]string{answered: "answers", silent: "does not answer", unknown: "could not be tested", notInstalled: "is turned off"}

func (r *report) writeInstallation(out io.Writer) {
	switch c := r.cluster; {
	case c.installed != nil:
		fmt.Fprintf(out, "genstamp is installed: %s %s, and %s %s.\n",
			kube.CRDWebhook, answerTexts[r.Webhooks.CRDs], kube.StampWebhook, answerTexts[r.Webhooks.Stamp])
	case c.settingsErr != nil:
		fmt.Fprintln(out, "Cannot tell whether genstamp is installed.")
	case !c.groupsNamed:
		fmt.Fprintln(out, "genstamp is not installed. Pass --own-groups to have your own kinds examined too.")
	default:
		fmt.Fprintln(out, "genstamp is not installed.")
	}
	if len(r.UnstampedNamespaces) > 0 {
		fmt.Fprintf(out, "Namespaces that go unstamped: %s\n", abbreviate(r.UnstampedNamespaces))
	}
	if len(r.UnmonitoredGroups) > 0 {
		fmt.Fprintf(out, "Groups that the monitor does not cover, as they are not in monitor.apiGroups: %s\n", abbreviate(r.UnmonitoredGroups))
	}
}

func (r *report) writeFindings(out io.Writer, heading string, needsAction bool) {
	for _, f := range r.Findings {
		if f.NeedsAction != needsAction {
			continue
		}
		if heading != "" {
			fmt.Fprintf(out, "\n%s\n", heading)
			heading = ""
		}
		title := strings.TrimSpace(fmt.Sprintf("%s [%s]", f.Resource, f.Check))
		fmt.Fprintf(out, "  %s\n    %s\n", safetext.Line(title), safetext.Clip(f.Message, maxMessageLength))
		if slices.ContainsFunc(f.Locked, func(o lockedObject) bool { return o.AfterValues }) {
			fmt.Fprintln(out, "    Install the values first: until then, the webhook puts back a stamp that is taken off.")
		}
		writeCommands(out, f.Locked, false, "To free what is locked:")
		writeCommands(out, f.Locked, true, "WARNING: freeing these restarts pods, so choose your time:")
	}
}

func writeCommands(out io.Writer, locked []lockedObject, restartsPods bool, heading string) {
	var commands []string
	for _, o := range locked {
		if o.RestartsPods == restartsPods {
			commands = append(commands, safetext.Line(o.Command))
		}
	}
	if len(commands) > 0 {
		fmt.Fprintf(out, "    %s\n      %s\n", heading, strings.Join(commands, "\n      "))
	}
}

func abbreviate(names []string) string {
	text := safetext.FirstOf(names, maxNames)
	if len(names) > maxNames {
		text += ", which -o json lists"
	}
	return text
}
