package verify

import (
	"encoding/xml"
	"errors"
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
	Sample   string    `json:"sample"` // its file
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

func newReport(run *record.Run, sample string) *report {
	r := &report{Kind: run.Kind.Resource(), Sample: safetext.Line(sample), webhooksUntried: run.WebhooksUntried}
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

func (r *report) failed() bool { return r.count(checks.Fail) > 0 }

// write prints a report for each sample. In JSON, each is a document of its own.
func write(w io.Writer, reports []*report, format string) (err error) {
	if format == formatJUnit && len(reports) > 0 {
		return writeJUnit(w, reports)
	}
	for i, r := range reports {
		if format == formatJSON {
			err = errors.Join(err, output.JSON(w, r))
			continue
		}
		_, failed := io.WriteString(w, strings.Repeat("\n", min(i, 1))+r.text())
		err = errors.Join(err, failed)
	}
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
	explained := map[string]bool{} // Skips with one message have one cause.
	for _, e := range r.Checks {
		if e.Result == checks.Fail || len(e.Writes) > 0 && !explained[e.Message] {
			fmt.Fprintf(&text, "\n%s: %s\n%s", e.ID, e.Message, e.details())
			explained[e.Message] = true
		}
	}
	fmt.Fprintf(&text, "\n%s, with %s: %d passed, %d failed, %d skipped.\n%s",
		r.Kind, r.Sample, r.count(checks.Pass), r.count(checks.Fail), r.count(checks.Skip), r.advice())
	return text.String()
}

func (e entry) details() string {
	var text strings.Builder
	for _, write := range e.Writes {
		fmt.Fprintf(&text, "  %s\n", write)
	}
	if e.Fix != "" {
		fmt.Fprintf(&text, "  Fix: %s\n", e.Fix)
	}
	return text.String()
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

func (r *report) suite() junitSuite {
	suite := junitSuite{Name: "genstamp verify " + r.Kind, Tests: len(r.Checks), Failures: r.count(checks.Fail), Skipped: r.count(checks.Skip), Output: r.advice()}
	for _, e := range r.Checks {
		c := junitCase{Name: e.ID, Class: r.Kind}
		switch e.Result {
		case checks.Fail:
			c.Failure = &junitNote{Message: e.Message, Details: e.details()}
		case checks.Skip:
			c.Skipped = &junitNote{Message: e.Message, Details: e.details()}
		}
		suite.Cases = append(suite.Cases, c)
	}
	return suite
}

func writeJUnit(w io.Writer, reports []*report) error {
	var suites []junitSuite
	for _, r := range reports {
		suites = append(suites, r.suite())
	}
	text, err := xml.MarshalIndent(struct {
		XMLName xml.Name     `xml:"testsuites"`
		Suites  []junitSuite `xml:"testsuite"`
	}{Suites: suites}, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	}
	return err
}
