package sandbox

import (
	"bytes"
	"io"
	"regexp"
	"strings"
	"sync"

	"genstamp.io/genstamp/internal/text/safetext"
)

const (
	keptLines    = 30
	longestLine  = 16 << 10
	longestError = 600
)

var (
	// errorLine knows the logs of zap, slog, logr, logrus and klog.
	errorLine = regexp.MustCompile(`(?i)\berror\b|\berr"?[=:]|^E\d{4} `)
	// routineError is what every controller meets, and gets over.
	routineError = regexp.MustCompile(`the object has been modified|context canceled`)
	// outsideError is a call that found nobody: to a pod, a Service, or another machine.
	outsideError = regexp.MustCompile(`(?i)dial (tcp|udp)|no such host|connection refused|network is unreachable|` +
		`i/o timeout|does not have a host assigned|no endpoints available|(no|find|retrieve|refresh)[\w ]* credentials`)
)

// output keeps the end of what a program prints, and its last errors.
type output struct {
	copyTo io.Writer // optional

	mu            sync.Mutex
	partial       []byte
	lines         []string
	last, outside string
}

func (o *output) Write(text []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.copyTo != nil {
		_, _ = o.copyTo.Write(text) // A full disk must not stop the operator.
	}
	for piece := range bytes.Lines(text) {
		o.partial = append(o.partial, piece[:min(len(piece), longestLine-len(o.partial))]...)
		if bytes.HasSuffix(piece, []byte("\n")) {
			o.add(strings.TrimRight(string(o.partial), "\r\n"))
			o.partial = o.partial[:0]
		}
	}
	return len(text), nil
}

func (o *output) add(line string) {
	o.lines = append(o.lines[max(0, len(o.lines)+1-keptLines):], line)
	if !errorLine.MatchString(line) || routineError.MatchString(line) {
		return
	}
	line, _, _ = strings.Cut(line, `,"stacktrace":`)
	o.last = safetext.Line(strings.ReplaceAll(line, "\t", " "))
	if runes := []rune(o.last); len(runes) > longestError { // The cause comes last, after the names of the reconcile.
		o.last = string(runes[:longestError/3]) + " ... " + string(runes[len(runes)-2*longestError/3:])
	}
	// Its own webhook may be slower to start than its controller.
	if outsideError.MatchString(line) && !strings.Contains(line, "failed calling webhook") {
		o.outside = o.last
	}
}

// takeErrors returns the last error since the call before, and the last that came from outside the sandbox.
func (o *output) takeErrors() (last, outside string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	last, outside, o.last, o.outside = o.last, o.outside, "", ""
	return last, outside
}

// tail returns the last lines, under one that says so.
func (o *output) tail() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	text := strings.TrimSpace(strings.Join(o.lines, "\n") + "\n" + string(o.partial))
	if text == "" {
		return "It printed nothing."
	}
	return "Its last output:\n" + text
}
