package output

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"
)

// IsTerminal reports whether what is written to w can be redrawn.
func IsTerminal(w io.Writer) bool {
	file, isFile := w.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// Width returns the number of columns of a terminal, or 0 for anything else.
func Width(w io.Writer) int {
	if !IsTerminal(w) {
		return 0
	}
	width, _, _ := term.GetSize(int(w.(*os.File).Fd())) // With an error it is not positive.
	return width
}

// Wrap breaks each line between words, and indents what runs over. Without a width it leaves the text as it is.
func Wrap(text string, width int) string {
	if width <= 0 {
		return text
	}
	var wrapped strings.Builder
	for line := range strings.Lines(text) {
		words := strings.TrimLeft(line, " ")
		indent := line[:len(line)-len(words)]
		lead, column := indent, 0
		for word := range strings.SplitSeq(words, " ") {
			length := utf8.RuneCountInString(strings.TrimSuffix(word, "\n"))
			if column > 0 && column+1+length > width {
				wrapped.WriteString("\n")
				lead, column = indent+"    ", 0
			}
			wrapped.WriteString(lead + word)
			lead, column = " ", column+len(lead)+length
		}
	}
	return wrapped.String()
}

// StatusLine returns a function that rewrites one line of a terminal, and writes nothing elsewhere.
func StatusLine(w io.Writer) func(text string) {
	if !IsTerminal(w) {
		return func(string) {}
	}
	return func(text string) { fmt.Fprint(w, "\r\x1b[K", text) }
}
