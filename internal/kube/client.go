// Package kube reads and annotates objects of any kind. It streams them and keeps only what a
// parser picks out, so memory does not grow with their size as it does under client-go's informers.
package kube

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/process/buildinfo"
)

const defaultTimeout = time.Minute

// Client talks to one API server.
type Client struct {
	rest    *rest.RESTClient
	timeout time.Duration // of every request but a watch
	clock   *serverClock
	openAPI sync.Map // for PublishedSchema: the one fetch of each document, by its path
}

// NewClient returns a client. It does not throttle: callers bound their own concurrency and rate.
func NewClient(config *rest.Config) (*Client, error) {
	scheme := runtime.NewScheme()
	metav1.AddToGroupVersion(scheme, schema.GroupVersion{Version: "v1"}) // Errors come as a Status.

	own := rest.CopyConfig(config)
	own.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	own.ContentType, own.AcceptContentTypes = runtime.ContentTypeJSON, runtime.ContentTypeJSON
	own.UserAgent = "genstamp/" + buildinfo.Version
	own.QPS, own.Timeout = -1, 0
	clock := &serverClock{}
	own.Wrap(func(next http.RoundTripper) http.RoundTripper { return clockSetter{next, clock} })
	client, err := rest.UnversionedRESTClientFor(own)
	return &Client{rest: client, clock: clock, timeout: cmp.Or(config.Timeout, defaultTimeout)}, err
}

// Parser turns one object's JSON into what is kept of it. The result must not alias the JSON.
type Parser[T any] func([]byte) (T, error)

// Query selects objects of one kind. An empty Namespace or Name selects all.
type Query struct {
	Kind object.Kind
	object.Key
	Selector     string // of labels
	Fields       string // a field selector, where there is no Name
	MetadataOnly bool   // the API server sends nothing else
}

func (q Query) collection(request *rest.Request, metadataKind string, options metav1.ListOptions) *rest.Request {
	if q.MetadataOnly {
		request.SetHeader("Accept", "application/json;as="+metadataKind+";g=meta.k8s.io;v=v1,application/json")
	}
	options.LabelSelector, options.FieldSelector = q.Selector, q.Fields
	if q.Name != "" {
		options.FieldSelector = fields.OneTermEqualSelector("metadata.name", q.Name).String()
	}
	return address(request, q.Kind, q.Namespace).SpecificallyVersionedParams(&options, metav1.ParameterCodec, metav1.SchemeGroupVersion)
}

func address(request *rest.Request, kind object.Kind, namespace string) *rest.Request {
	return request.AbsPath(groupPath(kind.Group), kind.Version).NamespaceIfScoped(namespace, namespace != "").Resource(kind.Plural)
}

func addressOf(r object.Ref, request *rest.Request) *rest.Request {
	return address(request, r.Kind, r.Namespace).Name(r.Name)
}

func groupPath(group string) string {
	if group == "" {
		return "/api"
	}
	return "/apis/" + group
}

// Get reads one object.
func Get[T any](ctx context.Context, c *Client, ref object.Ref, parse Parser[T]) (T, error) {
	return send(ctx, c, addressOf(ref, c.rest.Get()), parse)
}

// Log returns the last lines of a container's run, or of the one before it.
func (c *Client) Log(ctx context.Context, pod object.Ref, container string, previous bool, lines int) (string, error) {
	const maxBytes = 16 << 10
	request := addressOf(pod, c.rest.Get()).SubResource("log").Param("container", container).
		Param("previous", strconv.FormatBool(previous)).Param("tailLines", strconv.Itoa(lines)).Param("limitBytes", strconv.Itoa(maxBytes))
	return send(ctx, c, request.SetHeader("Accept", "*/*"), func(text []byte) (string, error) { return string(text), nil })
}

// CheckNamespace returns an error if a namespace is known not to exist. A list there would just be empty.
// An empty name is all namespaces.
func (c *Client) CheckNamespace(ctx context.Context, name string) error {
	if name == "" {
		return nil
	}
	_, err := Get(ctx, c, object.Ref{Kind: object.Namespaces, Key: object.Key{Name: name}}, object.Parse)
	if apierrors.IsNotFound(err) {
		return fmt.Errorf("there is no namespace %q", name)
	}
	return nil
}

// Annotation sets annotations on one object, and nothing else.
type Annotation struct {
	Values map[string]string `json:"annotations"`
	// UID, and ResourceVersion if it is set, must be those of the object.
	UID             string `json:"uid,omitempty"`
	ResourceVersion string `json:"resourceVersion,omitempty"`
	DryRun          bool   `json:"-"`
}

// Annotate writes a, and returns the object as admission left it.
func Annotate[T any](ctx context.Context, c *Client, ref object.Ref, a Annotation, parse Parser[T]) (none T, err error) {
	patch, err := json.Marshal(struct {
		Metadata Annotation `json:"metadata"`
	}{a})
	if err != nil {
		return none, err
	}
	request := c.rest.Patch(types.MergePatchType).Param("fieldManager", stamp.FieldManager).Body(patch)
	if a.DryRun {
		request.Param("dryRun", metav1.DryRunAll)
	}
	return send(ctx, c, addressOf(ref, request), parse)
}

// Create writes a new object.
func (c *Client) Create(ctx context.Context, kind object.Kind, created metav1.Object) error {
	body, err := json.Marshal(created)
	if err != nil {
		return err
	}
	return c.do(ctx, c.post(kind, created.GetNamespace(), body)).Error()
}

func (c *Client) post(kind object.Kind, namespace string, body []byte) *rest.Request {
	return address(c.rest.Post(), kind, namespace).SetHeader("Content-Type", runtime.ContentTypeJSON).Body(body)
}

func (c *Client) do(ctx context.Context, request *rest.Request) rest.Result {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	return request.Do(ctx)
}

func send[T any](ctx context.Context, c *Client, request *rest.Request, parse Parser[T]) (T, error) {
	return parseResult(c.do(ctx, request), parse)
}

func parseResult[T any](result rest.Result, parse Parser[T]) (none T, err error) {
	if err := result.Error(); err != nil {
		return none, err
	}
	body, _ := result.Raw() // Its error is a vaguer form of the one above.
	return parse(body)
}

// Decode is the Parser for a type that encoding/json can fill.
func Decode[T any](data []byte) (object T, err error) {
	err = json.Unmarshal(data, &object)
	return object, err
}
