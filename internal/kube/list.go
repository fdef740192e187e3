package kube

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"genstamp.io/genstamp/internal/core/object"
)

const (
	pageSize = 500
	// A CRD can pass a megabyte, and the API server holds a whole page in memory.
	crdPageSize = 50
	maxExpiries = 5
)

// List calls each once for every object that q selects, page by page. It returns the resource version of the
// first page, from which a watch misses nothing.
func List[T any](ctx context.Context, c *Client, q Query, parse Parser[T], each func(T)) (resourceVersion string, err error) {
	seen := map[object.Key]bool{}
	item := func(data []byte) error {
		key, _ := object.Identify(data)
		if seen[key] {
			return nil
		}
		seen[key] = true
		parsed, err := parse(data)
		if err == nil {
			each(parsed)
		}
		return err
	}
	for page, expiries := (metav1.ListMeta{}), 0; ; {
		page, err = c.listPage(ctx, q, page.Continue, item)
		resourceVersion = cmp.Or(resourceVersion, page.ResourceVersion)
		status, answered := errors.AsType[*apierrors.StatusError](err)
		if answered && expired(err) && expiries < maxExpiries {
			// The refusal offers a token to go on from the same object. Without one, the list begins again.
			page.Continue, expiries = status.ErrStatus.Continue, expiries+1
		} else if err != nil || page.Continue == "" {
			return resourceVersion, err
		}
	}
}

// expired reports a 410: etcd has compacted the version that a list or watch was reading.
func expired(err error) bool { return apierrors.IsResourceExpired(err) || apierrors.IsGone(err) }

func (c *Client) listPage(ctx context.Context, q Query, token string, item func([]byte) error) (metav1.ListMeta, error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	limit := int64(pageSize)
	if q.Kind == object.CRDs && !q.MetadataOnly {
		limit = crdPageSize
	}
	body, err := q.collection(c.rest.Get(), "PartialObjectMetadataList", metav1.ListOptions{Limit: limit, Continue: token}).Stream(ctx)
	if err != nil {
		return metav1.ListMeta{}, err
	}
	defer body.Close()
	return readPage(newDecoder(body), item)
}

func newDecoder(body io.Reader) *jsontext.Decoder {
	return jsontext.NewDecoder(body, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// readPage holds one item at a time. A body that is cut short is an error, never a shorter list.
func readPage(d *jsontext.Decoder, each func([]byte) error) (metav1.ListMeta, error) {
	type item struct{}
	var page struct {
		Metadata metav1.ListMeta `json:"metadata"`
		Items    []item          `json:"items"`
	}
	err := json.UnmarshalDecode(d, &page, json.WithUnmarshalers(json.UnmarshalFromFunc(func(d *jsontext.Decoder, _ *item) error {
		data, err := d.ReadValue()
		if err != nil {
			return err
		}
		return each(data)
	})))
	return page.Metadata, err
}
