package status

import (
	"fmt"
	"io"
	"strings"
	"time"

	"genstamp.io/genstamp/internal/text/safetext"
)

const clearTerminal = "\x1b[H\x1b[2J"

// screen shows reports. A terminal is redrawn each time; anything else gets a report only if it differs from the last.
type screen struct {
	out, log io.Writer
	json     bool
	redraw   bool // out is a terminal

	lastReport, lastWarnings string
}

func (s *screen) show(r *report, warnings []string) error {
	timeless := s.text(r, time.Time{}) // At the zero time every age is 0.
	if s.redraw {
		fmt.Fprint(s.out, clearTerminal)
		s.lastReport, s.lastWarnings = "", ""
	}
	defer s.warn(warnings)
	if timeless == s.lastReport {
		return nil
	}
	if s.lastReport != "" && !s.json {
		fmt.Fprintln(s.out)
	}
	s.lastReport = timeless
	_, err := io.WriteString(s.out, s.text(r, time.Now()))
	return err
}

// warn writes lines, unless they are those that it wrote last.
func (s *screen) warn(lines []string) {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(safetext.Line(line) + "\n")
	}
	if text.String() != s.lastWarnings {
		s.lastWarnings = text.String()
		fmt.Fprint(s.log, s.lastWarnings)
	}
}

func (s *screen) text(r *report, now time.Time) string {
	if !s.json {
		return r.tree(now)
	}
	var text strings.Builder
	_ = r.writeJSON(&text) // A Builder does not fail.
	return text.String()
}
