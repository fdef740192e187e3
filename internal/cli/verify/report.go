package verify

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"genstamp.io/genstamp/internal/cli/output"
	"genstamp.io/genstamp/internal/text/safetext"
	"genstamp.io/genstamp/internal/verify/checks"
	"genstamp.io/genstamp/internal/verify/record"
)

// The values of --output.
const (
	formatText  = "text"
	formatJSON  = "json"
	formatJUnit = "junit"
)

var formats = []string{formatText, formatJSON, formatJUnit}

// report is what -o json prints. Its texts are safe to print.
type report struct {
	Kind     string    `json:"kind"`
	Checks   []entry   `json:"checks"`
	Override *override `json:"override,omitempty"`

	webhooksUntried bool
}

type entry struct {
	ID      string        `json:"id"`
	Result  checks.Result `json:"result"`
	Message string        `json:"message"`
	Writes  []string      `json:"writes,omitempty"`
	Fix     string        `json:"fix,omitempty"`
}

// override is an entry of stamp.overrides.
type override struct {
	Match          []string `json:"match"`
	Enabled        *bool    `json:"enabled,omitempty"`
	GenerationBump *bool    `json:"generationBump,omitempty"`
}

func newReport(run *record.Run) *report {
	r := &report{Kind: run.Kind.Resource()}
	for _, check := range checks.All {
		finding := check.Judge(run)
		e := entry{ID: check.ID, Result: finding.Result, Message: safetext.Line(finding.Message)}
		for _, write := range finding.Writes {
			e.Writes = append(e.Writes, safetext.Line(write))
		}
		if e.Result == checks.Fail {
			e.Fix = check.Fix
		}
		r.Checks = append(r.Checks, e)
	}
	if suited := checks.Override(run); suited.Enabled != nil || suited.GenerationBump != nil {
		r.Override = &override{suited.Match, suited.Enabled, suited.GenerationBump}
	}
	return r
}

func (r *report) count(result checks.Result) (n int) {
	for _, e := range r.Checks {
		if e.Result == result {
			n++
		}
	}
	return n
}

func (r *report) write(w io.Writer, format string) error {
	switch format {
	case formatJSON:
		return output.JSON(w, r)
	case formatJUnit:
		return r.writeJUnit(w)
	}
	_, err := io.WriteString(w, r.text())
	return err
}

func (r *report) text() string {
	var text strings.Builder
	for _, e := range r.Checks {
		result := string(e.Result)
		if e.Result == checks.Fail {
			result = "FAIL"
		}
		fmt.Fprintf(&text, "%s  %-20s  %s\n", result, e.ID, e.Message)
	}
	for _, e := range r.Checks {
		if e.Result == checks.Fail {
			fmt.Fprintf(&text, "\n%s: %s\n%s\n", e.ID, e.Message, e.details())
		}
	}
	fmt.Fprintf(&text, "\n%s: %d passed, %d failed, %d skipped.\n%s", r.Kind, r.count(checks.Pass), r.count(checks.Fail), r.count(checks.Skip), r.advice())
	return text.String()
}

func (e entry) details() string {
	var text strings.Builder
	for _, write := range e.Writes {
		fmt.Fprintf(&text, "  %s\n", write)
	}
	return text.String() + "  Fix: " + e.Fix
}

func (r *report) advice() string {
	o := r.Override
	if o == nil {
		return fmt.Sprintf("No entry of stamp.overrides can be advised until %s is decided.\n", checks.KeepsAnnotations)
	}
	text := "\nThe entry of stamp.overrides that suits this kind:\n"
	if r.webhooksUntried && o.Enabled != nil && *o.Enabled {
		text += "  # If the operator has webhooks of its own, first try them too, with --with.\n"
	}
	text += fmt.Sprintf("  - match: [%s]\n", r.Kind)
	if o.Enabled != nil {
		text += fmt.Sprintf("    enabled: %t\n", *o.Enabled)
	}
	if o.GenerationBump != nil {
		text += fmt.Sprintf("    generationBump: %t\n", *o.GenerationBump)
	}
	return text
}

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Cases    []junitCase `xml:"testcase"`
	Output   string      `xml:"system-out"`
}

type junitCase struct {
	Name    string     `xml:"name,attr"`
	Class   string     `xml:"classname,attr"`
	Failure *junitNote `xml:"failure"`
	Skipped *junitNote `xml:"skipped"`
}

type junitNote struct {
	Message string `xml:"message,attr"`
	Details string `xml:",chardata"`
}

func (r *report) writeJUnit(w io.Writer) error {
	suite := junitSuite{Name: "genstamp verify " + r.Kind, Tests: len(r.Checks), Failures: r.count(checks.Fail), Skipped: r.count(checks.Skip), Output: r.advice()}
	for _, e := range r.Checks {
		c := junitCase{Name: e.ID, Class: r.Kind}
		switch e.Result {
		case checks.Fail:
			c.Failure = &junitNote{Message: e.Message, Details: e.details()}
		case checks.Skip:
			c.Skipped = &junitNote{Message: e.Message}
		}
		suite.Cases = append(suite.Cases, c)
	}
	text, err := xml.MarshalIndent(struct {
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}{Suite: suite}, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	}
	return err
}
