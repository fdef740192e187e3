package manifest

import (
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode turns a file's bytes into UTF-8 text, as kubectl does.
func Decode(file io.Reader) io.Reader {
	return transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
}

// EncodeLike writes edited text in the encoding that turns decoded back into raw, so that only the edit changes bytes.
func EncodeLike(raw, decoded, edited []byte) ([]byte, error) {
	for _, candidate := range []encoding.Encoding{
		unicode.UTF8, unicode.UTF8BOM,
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		if same, err := candidate.NewEncoder().Bytes(decoded); err == nil && bytes.Equal(same, raw) {
			return candidate.NewEncoder().Bytes(edited)
		}
	}
	return nil, errors.New("some of its bytes are not UTF-8 or UTF-16, and would be lost; save it as UTF-8")
}
