package verify

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"strings"

	"genstamp.io/genstamp/internal/cli/output"
	"genstamp.io/genstamp/internal/verify/checks"
)

// ListChecks writes a line for each check, after an empty one.
func ListChecks(w io.Writer) error {
	var rows [][]string
	for _, c := range checks.All {
		rows = append(rows, []string{c.ID, c.FailsWhen})
	}
	_, err := fmt.Fprint(w, "\n", output.Table([]string{"CHECK OF VERIFY", "FAILS WHEN"}, rows))
	return err
}

// Explain writes all that there is to say of a check.
func Explain(w io.Writer, c *checks.Check) error {
	_, err := fmt.Fprintf(w, "%s (a check of genstamp verify) fails when %s.\n  Why: %s\n  How: %s\n  Fix: %s\n", c.ID, c.FailsWhen, c.Why, c.How, c.Fix)
	return err
}

// codeInText finds the flags, fields and commands in a check's texts.
var codeInText = regexp.MustCompile(`--[a-z-]+|genstamp (check|explain RULE)|genstamp\.io/[a-z-]*|\b(status|metadata|meta)\.[A-Za-z]+`)

// ChecksMarkdown returns the generated part of the reference of the checks.
func ChecksMarkdown() string {
	var table, sections strings.Builder
	code := func(text string) string { return codeInText.ReplaceAllString(text, "`$0`") }
	for _, c := range checks.All {
		fmt.Fprintf(&table, "| [`%s`](#%[1]s) | %s | %s |\n", c.ID, c.FailsWhen, cmp.Or(c.Incident, "-"))
		fmt.Fprintf(&sections, "### %s\n\n%s\n\n- **How it is tried.** %s\n- **The fix.** %s\n\n", c.ID, code(c.Why), code(c.How), code(c.Fix))
	}
	return fmt.Sprintf("\n| Check | Fails when | Seen in |\n|---|---|---|\n%s\n%s", &table, &sections)
}
