package report

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"genstamp.io/genstamp/internal/cli/output"
	"genstamp.io/genstamp/internal/core/crdpolicy"
	"genstamp.io/genstamp/internal/text/safetext"
)

var githubProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")

// GitHub writes the workflow commands that GitHub Actions shows as annotations.
func GitHub(w io.Writer, r Report) {
	for _, problem := range r.Problems {
		annotate(w, "error", "genstamp", problem.File, problem.Line, safetext.Line(problem.Error()))
	}
	for _, crd := range r.CRDs {
		for _, f := range crd.Findings {
			message := fmt.Sprintf("%s: %s.\n%s\n%s%s",
				safetext.Line(crd.Name+" "+f.Version), f.Message+f.Note(), f.Rule.Why, f.Fix.Text(""), crdpolicy.ControllerDuty)
			annotate(w, severity(f.Level()), "genstamp "+string(f.Rule.ID), crd.File, crd.Lines[f.Violation], message)
		}
	}
	fmt.Fprintln(w, r.Tally())
}

func annotate(w io.Writer, command, title, file string, line int, message string) {
	place := ""
	if isRealFile(file) {
		place = fmt.Sprintf("file=%s,line=%d,", githubProperty.Replace(safetext.Line(filepath.ToSlash(filepath.Clean(file)))), max(line, 1))
	}
	fmt.Fprint(w, output.Annotation(command, place+"title="+title, message))
}
