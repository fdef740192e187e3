package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func newDecoder(text io.Reader) *jsontext.Decoder {
	return jsontext.NewDecoder(text, jsontext.AllowDuplicateNames(true))
}

// startsAsJSON tells JSON from YAML, whose flow style opens in the same way.
func startsAsJSON(start []byte) bool {
	_, err := newDecoder(bytes.NewBuffer(start)).ReadValue()
	return err == nil || errors.Is(err, io.ErrUnexpectedEOF)
}

// jsonStream holds one entry of a List at a time.
type jsonStream struct {
	*reader
	source   io.Reader
	decoder  *jsontext.Decoder
	newlines int // read from source
	held     int // the bytes read since a value was last passed on
}

// readJSON reads objects and arrays for as long as they follow one another. Whatever comes then, such as a ---, is YAML.
func (r *reader) readJSON(text io.Reader) error {
	s := &jsonStream{reader: r, source: text}
	s.decoder = newDecoder(s)
	for {
		var err error
		switch s.decoder.PeekKind() {
		case jsontext.KindBeginArray:
			err = s.readEntries(metav1.TypeMeta{})
		case jsontext.KindBeginObject:
			err = s.readObject()
		default:
			return r.readYAML(io.MultiReader(bytes.NewReader(s.decoder.UnreadBuffer()), text), s.lineOf(nil))
		}
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			unread := s.decoder.UnreadBuffer()
			sound := unread[:min(max(int(syntax.ByteOffset-s.decoder.InputOffset()), 0), len(unread))]
			return Place{r.file, s.lineOf(nil) + countNewlines(sound)}.Blame(fmt.Errorf("not valid JSON: %w", syntax.Err))
		} else if err != nil {
			return err
		}
	}
}

// Read is for the decoder.
func (s *jsonStream) Read(into []byte) (int, error) {
	room := MaxDocumentBytes + 1 - s.held
	if room <= 0 {
		return 0, FileProblem(s.file, errTooLarge)
	}
	n, err := filling{s.source}.Read(into[:min(len(into), room)])
	s.held, s.newlines = s.held+n, s.newlines+countNewlines(into[:n])
	return n, err
}

// lineOf returns the line on which the text that was last decoded starts.
func (s *jsonStream) lineOf(last []byte) int {
	return 1 + s.newlines - countNewlines(s.decoder.UnreadBuffer()) - countNewlines(last)
}

func countNewlines(text []byte) int { return bytes.Count(text, []byte("\n")) }

// readObject passes on the entries of items as they come, and then the object without them.
func (s *jsonStream) readObject() error {
	if _, err := s.decoder.ReadToken(); err != nil {
		return err
	}
	line, object := s.lineOf(nil), []byte("{")
	for comma := ""; s.decoder.PeekKind() != jsontext.KindEndObject; comma = "," {
		name, err := s.decoder.ReadValue()
		if err != nil {
			return err
		}
		object = fmt.Appendf(object, "%s%s:", comma, name)
		value := jsontext.Value("[]")
		if string(name) == `"items"` && s.decoder.PeekKind() == jsontext.KindBeginArray {
			var list metav1.TypeMeta
			_ = json.Unmarshal(slices.Concat(object, []byte("[]}")), &list) // A type that is no text is refused with the whole object.
			err = s.readEntries(list)
		} else {
			value, err = s.decoder.ReadValue()
		}
		if err != nil {
			return err
		}
		object = append(object, value...)
	}
	if _, err := s.decoder.ReadToken(); err != nil {
		return err
	}
	s.held = 0
	return s.take(append(object, '}'), line, metav1.TypeMeta{})
}

func (s *jsonStream) readEntries(list metav1.TypeMeta) error {
	_, err := s.decoder.ReadToken()
	for err == nil && s.decoder.PeekKind() != jsontext.KindEndArray {
		var entry jsontext.Value
		if entry, err = s.decoder.ReadValue(); err == nil {
			s.held, err = 0, s.take(entry, s.lineOf(entry), list)
		}
	}
	if err == nil {
		_, err = s.decoder.ReadToken()
	}
	return err
}
