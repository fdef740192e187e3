// Package manifest reads YAML and JSON files as kubectl does, for every command. Split cuts a file into
// documents, Parse gives a document's tree, and Items finds the objects in it. Each value keeps its place,
// for messages and for package edit.
package manifest

import (
	"errors"
	"fmt"
	"io/fs"
)

// Place is a line of a file.
type Place struct {
	File string
	Line int // 0 for the whole file
}

// Problem is why a file, or a document in it, could not be read.
type Problem struct {
	Place
	Cause error
}

// Blame puts the place before an error.
func (p Place) Blame(cause error) *Problem { return &Problem{p, cause} }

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
	return Place{File: file}.Blame(err)
}
