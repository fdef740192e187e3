package verify

import (
	"cmp"
	"fmt"
	"io"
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

// ChecksMarkdown returns the generated part of the reference of the checks.
func ChecksMarkdown() string {
	var table strings.Builder
	for _, c := range checks.All {
		fmt.Fprintf(&table, "| `%s` | %s | %s |\n", c.ID, c.FailsWhen, cmp.Or(c.Incident, "-"))
	}
	return fmt.Sprintf("\n| Check | Fails when | Seen in |\n|---|---|---|\n%s\n", &table)
}
