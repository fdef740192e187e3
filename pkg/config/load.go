package config

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"

	"genstamp.io/genstamp/internal/text/yamltree"
)

// maxFileBytes is what a ConfigMap can hold.
const maxFileBytes = 1 << 20

// Load reads and checks a configuration file. An empty path gives the defaults.
func Load(path string) (*Config, error) {
	if path == "" {
		return Default(), nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("config: %w", err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err != nil {
		return nil, fmt.Errorf("config: %w", err)
	}
	config, err := Parse(data)
	if err != nil {
		return nil, fmt.Errorf("config %s: %w", path, err)
	}
	return config, nil
}

// Parse reads and checks the contents of a configuration file. An error names the key and the cause.
func Parse(data []byte) (*Config, error) { return decoder{}.parse(data) }

// ParseLenient is Parse for a file that a later release may have written. It passes over the keys
// and the rules that it does not know.
func ParseLenient(data []byte) (*Config, error) { return decoder{skipUnknownKeys: true}.parse(data) }

func (d decoder) parse(data []byte) (*Config, error) {
	if len(data) > maxFileBytes {
		return nil, errors.New("the file is larger than the limit of 1 MiB")
	}
	root, err := onlyDocument(data)
	if err != nil {
		return nil, err
	}
	if culprit, err := yamltree.Validate(root); err != nil {
		return nil, fmt.Errorf("line %d: %w", culprit.Line, err)
	}
	config, err := d.decodeFile(root)
	if err != nil {
		return nil, err
	}
	if d.skipUnknownKeys {
		maps.DeleteFunc(config.CRDs.Rules, func(id string, _ Level) bool { return !isRule(id) })
	}
	if err := config.validate(); err != nil {
		return nil, err
	}
	return config, nil
}

func (d decoder) decodeFile(root *yaml.Node) (*Config, error) {
	file := storedFile{Config: *Default()}
	file.CRDs.Level = "" // Its default depends on ownGroups.
	if err := d.decode(root, reflect.ValueOf(&file).Elem(), ""); err != nil {
		return nil, err
	}
	// A list whose entries are all commented out is none, and must not bring the cluster-wide policy.
	if file.OwnGroups == nil && yamltree.Find(root, "ownGroups").Key != nil {
		file.OwnGroups = []string{}
	}
	return file.migrate()
}

// onlyDocument returns the one document that is not empty, or a null if all are.
func onlyDocument(data []byte) (*yaml.Node, error) {
	documents, err := yamltree.Parse(data)
	if err != nil {
		line, cause := yamltree.Diagnose(data, err)
		return nil, fmt.Errorf("line %d: %w", line, cause)
	}
	if documents = slices.DeleteFunc(documents, yamltree.IsNull); len(documents) > 1 {
		return nil, fmt.Errorf("line %d: a second YAML document; the file must hold one", documents[1].Line)
	}
	return append(documents, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"})[0], nil
}
