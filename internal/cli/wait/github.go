package wait

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"genstamp.io/genstamp/internal/cli/output"
	"genstamp.io/genstamp/internal/core/release"
)

// writeGitHub gives an annotation for each object that does not pass, and a step summary. Neither holds a container's words.
func (p *printer) writeGitHub(report release.Report, elapsed time.Duration) error {
	details := []string{summary(report, elapsed)}
	for _, root := range report.Roots {
		text := describe(root)
		if root.Cause.IsNews {
			text += "\n" + strings.TrimSuffix(output.Cause("", root.Cause.String()), "\n")
		}
		switch {
		case !root.Outcome.Passes():
			fmt.Fprint(p.Out, output.Annotation("error", "title=genstamp", text))
			details = append(details, text)
		case root.Outcome == release.Unverified:
			details = append(details, "unverified: "+text)
		}
	}
	if why := cmp.Or(p.failure, report.Reason.String()); why != "" {
		fmt.Fprint(p.Out, output.Annotation("error", "title=genstamp", why))
		details = append(details, why)
	}

	path := os.Getenv("GITHUB_STEP_SUMMARY")
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	// Indented, it is a block of code, in which no text of a controller's can act as Markdown.
	_, err = fmt.Fprintf(file, "\n### genstamp\n\n    %s\n", strings.ReplaceAll(strings.Join(details, "\n\n"), "\n", "\n    "))
	return errors.Join(err, file.Close())
}
