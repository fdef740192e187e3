package manifest

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
)

// File is a whole file, loaded to be edited.
type File struct {
	Path string
	Text []byte // UTF-8, without a byte-order mark

	raw []byte
}

// Load reads a file to edit it.
func Load(path string) (*File, error) {
	file, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	raw, readErr := io.ReadAll(file)
	text, err := io.ReadAll(Decode(bytes.NewReader(raw)))
	return &File{path, text, raw}, cmp.Or(readErr, err)
}

// Save replaces the file's text in one step, and keeps its encoding, its mode and symbolic links to it.
// It refuses if the file has changed since Load.
func (f *File) Save(text []byte) error {
	encoded, encodeErr := EncodeLike(f.raw, f.Text, text)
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
	if current, err := os.ReadFile(target); err != nil || !bytes.Equal(current, f.raw) {
		return cmp.Or(err, errors.New("the file changed while it was being fixed; run --fix again"))
	}
	return os.Rename(temp.Name(), target)
}
