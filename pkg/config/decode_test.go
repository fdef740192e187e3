package config

import (
	"reflect"
	"testing"
	"time"

	"genstamp.io/genstamp/internal/text/yamltree"
)

type (
	colour string
	label  string
	shared struct {
		Ratio float64 `yaml:"ratio"`
	}
	sample struct {
		shared `yaml:",inline"`
		Count  int             `yaml:"count,omitempty"`
		Limit  *uint8          `yaml:"limit"`
		Wait   time.Duration   `yaml:"wait"`
		Colour colour          `yaml:"colour"`
		Labels map[label]label `yaml:"labels"`
		Nested []*sample       `yaml:"nested"`
		Hidden string          `yaml:"-"`
	}
)

func (colour) choices() []string { return []string{"red", "blue"} }

func decodeSample(t *testing.T, text string) (got sample, err error) {
	t.Helper()
	roots, err := yamltree.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	err = (decoder{}).decode(roots[0], reflect.ValueOf(&got).Elem(), "")
	return got, err
}

func TestAFieldOfAnyTypeIsDecoded(t *testing.T) {
	got, err := decodeSample(t, "{ratio: 0.5, count: -3, limit: 7, wait: 1m, colour: blue, labels: {a: b}, nested: [{count: 1}]}")
	want := sample{shared{0.5}, -3, new(uint8(7)), time.Minute, "blue", map[label]label{"a": "b"}, []*sample{{Count: 1}}, ""}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAnErrorInAFieldOfAnyTypeNamesTheLineAndKey(t *testing.T) {
	for text, want := range map[string]string{
		"nested:\n- count: 1.5": `line 2: nested[0].count: expected a whole number, found "1.5"`,
		"count: [1]":            "line 1: count: expected a whole number, found a list",
		"limit: -1":             `line 1: limit: expected a whole number, found "-1"`,
		"ratio: half":           `line 1: ratio: expected a number, found "half"`,
		"wait: 10":              `line 1: wait: expected a duration such as 30s, found "10"`,
		"colour: false":         `line 1: colour: expected red or blue, found "false"`,
		"labels: {a: {b: c}}":   "line 1: labels.a: expected text, found keys with values",
		"'-': x":                "line 1: -: unknown key; the keys here are ratio, count, limit, wait, colour, labels, nested",
		"text":                  `line 1: the document: expected keys with values, found text`,
	} {
		if _, err := decodeSample(t, text); err == nil || err.Error() != want {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}
