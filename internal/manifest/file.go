package manifest

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// decode turns a file's bytes into UTF-8 text, as kubectl does.
func decode(file io.Reader) io.Reader {
	return transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
}

// File is a whole file, loaded to be edited.
type File struct {
	Path string
	Text []byte // UTF-8, without a byte-order mark

	raw []byte
}

// Load reads a file, or Stdin, to edit it.
func Load(path string, stdin io.Reader) (*File, error) {
	name, content, err := open(path, stdin, MaxFileBytes)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	raw, readErr := io.ReadAll(io.LimitReader(content, MaxFileBytes+1))
	if len(raw) > MaxFileBytes {
		return nil, FileProblem(name, errFileTooLarge)
	}
	text, err := io.ReadAll(decode(bytes.NewReader(raw)))
	return &File{name, text, raw}, cmp.Or(readErr, err)
}

// FileOf returns a file that holds some UTF-8 text.
func FileOf(name string, text []byte) *File { return &File{name, text, text} }

// Plain returns the file in the one form that kubectl reads whole, and that can be joined to others: UTF-8, with LF.
func (f *File) Plain() (*File, error) {
	if _, err := f.Encode(nil); err != nil {
		return nil, FileProblem(f.Path, err)
	}
	return FileOf(f.Path, []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(f.Text)))), nil
}

// Read calls each for every object in the file.
func (f *File) Read(each func(Object) error) error {
	_, err := read(f.Documents(), each)
	return err
}

// Documents splits the file's text.
func (f *File) Documents() iter.Seq[Document] {
	return Split(f.Path, bytes.NewReader(f.Text), MaxFileBytes)
}

// Encode writes edited text in the file's own encoding, so that only the edit changes bytes.
func (f *File) Encode(edited []byte) ([]byte, error) {
	for _, candidate := range []encoding.Encoding{
		unicode.UTF8, unicode.UTF8BOM,
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		same, err := candidate.NewEncoder().Bytes(f.Text)
		if err == nil && bytes.Equal(same, f.raw) {
			return candidate.NewEncoder().Bytes(edited)
		}
	}
	return nil, errors.New("some of its bytes are not UTF-8 or UTF-16, and would be lost; save it as UTF-8")
}

// Save replaces the file's text in one step, and keeps its encoding, its mode and symbolic links to it.
// It refuses if the file has changed since Load.
func (f *File) Save(text []byte) error {
	encoded, encodeErr := f.Encode(text)
	target, linkErr := filepath.EvalSymlinks(f.Path)
	info, statErr := os.Stat(target)
	if err := cmp.Or(encodeErr, linkErr, statErr); err != nil {
		return err
	}
	if info.Mode()&0o200 == 0 {
		return errors.New("the file is read-only")
	}
	temp, err := os.CreateTemp(filepath.Dir(target), ".genstamp-*")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	keepOwner(temp, info)
	_, err = temp.Write(encoded)
	if err := errors.Join(err, temp.Chmod(info.Mode()), temp.Sync(), temp.Close()); err != nil {
		return err
	}
	// Editors take no lock, so the best guard is to compare at the last moment.
	current, err := os.ReadFile(target)
	if err != nil || !bytes.Equal(current, f.raw) {
		return cmp.Or(err, errors.New("the file changed while it was being fixed; run --fix again"))
	}
	return os.Rename(temp.Name(), target)
}
