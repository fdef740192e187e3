// Package manifest cuts YAML and JSON text into documents and parses them as kubectl does. It
// remembers where each value is, for messages and for edits.
package manifest

import (
	"errors"
	"fmt"
	"io/fs"
)

// Problem is why a file, or a document in it, could not be read.
type Problem struct {
	File  string
	Line  int // 0 for the whole file
	Cause error
}

func (p *Problem) Error() string {
	if p.Line == 0 {
		return fmt.Sprintf("%s: %v", p.File, p.Cause)
	}
	return fmt.Sprintf("%s:%d: %v", p.File, p.Line, p.Cause)
}

func (p *Problem) Unwrap() error { return p.Cause }

// FileProblem drops the path that the operating system's errors would repeat.
func FileProblem(file string, err error) *Problem {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return &Problem{File: file, Cause: err}
}
