package output

import (
	"bytes"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"genstamp.io/genstamp/internal/text/safetext"
)

// JSON prints a document as encoding/json would, but without holding all its text twice, and with an escape for
// whatever a terminal or a CI runner would act on. Every command writes its JSON here.
func JSON[T any](w io.Writer, document T) error {
	options := json.JoinOptions(jsonv1.DefaultOptionsV1(), jsontext.EscapeForHTML(false), jsontext.WithIndent("  "))
	return json.MarshalEncode(jsontext.NewEncoder(&escaper{to: w}, options), document)
}

// escaper passes on whole lines, so that no write splits what must be escaped. The encoder ends its last line.
type escaper struct {
	to      io.Writer
	pending []byte
}

func (e *escaper) Write(text []byte) (int, error) {
	end := bytes.LastIndexByte(text, '\n') + 1
	if end == 0 {
		e.pending = append(e.pending, text...)
		return len(text), nil
	}
	_, err := io.WriteString(e.to, safetext.JSON(string(e.pending)+string(text[:end])))
	e.pending = append(e.pending[:0], text[end:]...)
	return len(text), err
}
