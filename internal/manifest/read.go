package manifest

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"genstamp.io/genstamp/internal/text/jsonscan"
)

// batchBytes is about how much text is parsed at once. Its tree takes some thirty times that.
const batchBytes = 128 << 10

var errTooLarge = fmt.Errorf("a document, or an entry of a List, is larger than the limit of %d MiB", MaxDocumentBytes>>20)

// Place is where an object starts.
type Place struct {
	File string
	Line int
}

// Blame puts the place before an error.
func (p Place) Blame(cause error) error {
	return &Problem{File: p.File, Line: p.Line, Cause: cause}
}

// Object is one saved object. Its JSON is valid only during the call that it is passed to.
type Object struct {
	Place
	schema.GroupVersionKind

	Namespace, Name, GenerateName string
	Labels, Annotations           map[string]string
	JSON                          []byte
}

// Unnamed is the error for an object that needs a name, and has none.
func (o Object) Unnamed() error { return fmt.Errorf("a %s has no metadata.name", o.Kind) }

// ReadFile is Read for a path, which may be Stdin.
func ReadFile(path string, stdin io.Reader, each func(Object) error) (empty bool, err error) {
	if path == Stdin {
		return Read(StdinName, stdin, each)
	}
	file, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	return Read(path, file, each)
}

// Read calls each for every object in a file's bytes. A List with no entries does not count as empty.
func Read(file string, content io.Reader, each func(Object) error) (empty bool, err error) {
	r := &reader{file: file, each: each, empty: true}
	text := bufio.NewReaderSize(Decode(content), batchBytes)
	start, err := text.Peek(batchBytes)
	switch {
	case err == nil && startsAsJSON(start):
		err = r.readJSON(text)
	case err == nil, errors.Is(err, io.EOF):
		err = r.readYAML(text, 1)
	default:
		err = FileProblem(file, err)
	}
	return r.empty, err
}

type reader struct {
	file  string
	each  func(Object) error
	empty bool
}

// take passes on the objects in a value, which is an entry of list unless that is zero.
func (r *reader) take(value []byte, line int, list metav1.TypeMeta) error {
	r.empty = false
	place := Place{r.file, line}
	if err := r.visit(value, place, list); err != nil {
		return place.Blame(err)
	}
	return nil
}

func (r *reader) visit(value []byte, place Place, list metav1.TypeMeta) error {
	scan := jsonscan.NewReader(value)
	if scan.Peek() == jsontext.KindBeginArray {
		for range scan.Elements() {
			if err := r.visit(scan.Raw(), place, list); err != nil {
				return err
			}
		}
		return nil
	}
	o := Object{Place: place, JSON: value}
	declared, items := o.read(scan)
	if declared == (metav1.TypeMeta{}) { // The entries of a DeploymentList, say, name no type of their own.
		declared = metav1.TypeMeta{APIVersion: list.APIVersion, Kind: strings.TrimSuffix(list.Kind, "List")}
	}
	switch err := scan.Close(); {
	case err != nil:
		return fmt.Errorf("not a Kubernetes object: %w", err)
	case items.Kind() == jsontext.KindBeginArray: // To kubectl, whatever has items is a list.
		return r.visit(items, place, declared)
	case items.Kind() == jsontext.KindNull && strings.HasSuffix(declared.Kind, "List"):
		return nil
	case declared.APIVersion == "" || declared.Kind == "":
		return errors.New("not a Kubernetes object: it needs apiVersion and kind")
	}
	if o.GroupVersionKind = declared.GroupVersionKind(); o.Version == "" {
		return fmt.Errorf("apiVersion: expected GROUP/VERSION, found %q", declared.APIVersion)
	}
	return r.each(o)
}

func (o *Object) read(scan *jsonscan.Reader) (declared metav1.TypeMeta, items jsontext.Value) {
	for member := range scan.Members() {
		switch string(member) {
		case "apiVersion":
			declared.APIVersion = scan.Text()
		case "kind":
			declared.Kind = scan.Text()
		case "items":
			items = scan.Raw()
		case "metadata":
			o.readMetadata(scan)
		}
	}
	return declared, items
}

func (o *Object) readMetadata(scan *jsonscan.Reader) {
	for member := range scan.Members() {
		switch string(member) {
		case "namespace":
			o.Namespace = scan.Text()
		case "name":
			o.Name = scan.Text()
		case "generateName":
			o.GenerateName = scan.Text()
		case "labels":
			o.Labels = readTexts(scan)
		case "annotations":
			o.Annotations = readTexts(scan)
		}
	}
}

func readTexts(scan *jsonscan.Reader) map[string]string {
	texts := map[string]string{}
	for key := range scan.Members() {
		texts[string(key)] = scan.Text()
	}
	return texts
}
