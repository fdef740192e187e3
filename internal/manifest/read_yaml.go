package manifest

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"

	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"genstamp.io/genstamp/internal/text/yamltree"
)

// readYAML cuts text into documents, and a long List into short ones that repeat what stands above its entries.
// Parsed whole, the YAML of 10,000 objects would take a gigabyte. Only a short List can thus share anchors.
func (r *reader) readYAML(text io.Reader, firstLine int) error {
	doc := Document{File: r.file, Line: firstLine}
	entriesAt, dashIndent := 0, -1 // while in a List's entries
	lines := bufio.NewScanner(filling{text})
	lines.Buffer(nil, MaxDocumentBytes)
	lines.Split(scanLines)
	for number := firstLine; lines.Scan(); number++ {
		line := bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")) // Files that were joined with cat keep a mark each.
		content := bytes.TrimLeft(line, " ")
		switch indent := len(line) - len(content); {
		case startsWithToken(line, "---"):
			if err := r.parse(doc); err != nil {
				return err
			}
			doc.Line, doc.Text, entriesAt, line = number, doc.Text[:0], 0, line[len("---"):]
		case len(doc.Text) > MaxDocumentBytes:
			return Place{r.file, doc.Line}.Blame(errTooLarge)
		case entriesAt > 0 && startsWithToken(content, "-") && (dashIndent < 0 || indent == dashIndent):
			if dashIndent = indent; len(doc.Text)-entriesAt > batchBytes {
				if err := r.parse(doc); err != nil {
					return err
				}
				doc.Line += bytes.Count(doc.Text[entriesAt:], []byte("\n"))
				doc.Text = doc.Text[:entriesAt]
			}
		case string(bytes.TrimRight(line, " \t")) == "items:":
			entriesAt, dashIndent = len(doc.Text)+len(line)+1, -1
		case indent == 0 && len(bytes.TrimSpace(line)) > 0 && line[0] != '#':
			entriesAt = 0
		}
		doc.Text = append(append(doc.Text, line...), '\n')
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return Place{r.file, doc.Line}.Blame(errTooLarge)
	case err != nil:
		return FileProblem(r.file, err)
	}
	return r.parse(doc)
}

// filling reads all that it has room for. The line scanner and the JSON decoder go over an unfinished value
// again after each read, so short reads would make a long one quadratic.
type filling struct{ io.Reader }

func (f filling) Read(into []byte) (filled int, err error) {
	for n := 0; filled < len(into) && err == nil; filled += n {
		n, err = f.Reader.Read(into[filled:])
	}
	return filled, err
}

// scanLines is bufio.ScanLines, but a lone CR ends a line too, as it does in YAML.
func scanLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	if i := bytes.IndexAny(data, "\r\n"); i >= 0 && i+1 < len(data) && data[i] == '\r' && data[i+1] != '\n' {
		return i + 1, data[:i], nil
	}
	return bufio.ScanLines(data, atEOF)
}

func startsWithToken(line []byte, token string) bool {
	rest, found := bytes.CutPrefix(line, []byte(token))
	return found && (len(rest) == 0 || bytes.ContainsAny(rest[:1], " \t#"))
}

func (r *reader) parse(doc Document) error {
	roots, problem := doc.Parse()
	if problem != nil {
		return problem
	}
	lineOf := doc.LineFinder()
	for _, root := range slices.DeleteFunc(roots, yamltree.IsNull) {
		if key := yamltree.RepeatedKey(root, "kind", "items"); key != nil {
			return Place{r.file, lineOf(key)}.Blame(errors.New("a second object in one document, of which kubectl keeps only the last; is a --- missing?"))
		}
		values, list := yamltree.Entries(yamltree.Find(root, "items").Value), metav1.TypeMeta{}
		if len(values) == 0 {
			values = []*yaml.Node{root}
		} else {
			list.APIVersion, list.Kind = yamltree.Find(root, "apiVersion").Text(), yamltree.Find(root, "kind").Text()
		}
		for _, value := range values {
			if err := r.take(yamltree.AppendJSON(nil, value), lineOf(value), list); err != nil {
				return err
			}
		}
	}
	return nil
}
