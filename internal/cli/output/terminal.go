package output

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/term"
)

// IsTerminal reports whether what is written to w can be redrawn.
func IsTerminal(w io.Writer) bool {
	file, isFile := w.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// StatusLine returns a function that rewrites one line of a terminal, and writes nothing elsewhere.
func StatusLine(w io.Writer) func(text string) {
	if !IsTerminal(w) {
		return func(string) {}
	}
	return func(text string) { fmt.Fprint(w, "\r\x1b[K", text) }
}
