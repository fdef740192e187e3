package kube

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
	"k8s.io/utils/clock"

	"genstamp.io/genstamp/internal/core/object"
)

// Sink receives what Follow learns. Its methods are called one at a time.
type Sink[T any] interface {
	// Replace gives every object there is: at first, and after each Fail or gap in the watch.
	Replace(objects []T)
	Update(object T)
	Delete(object T)
	// Fail says that the objects are unknown until the next Replace.
	Fail(err error)
}

var followBackoff = wait.Backoff{Duration: 200 * time.Millisecond, Factor: 2, Jitter: 0.5, Steps: 10, Cap: 3 * time.Second}

// Follow runs client-go's reflector on the objects that q selects, until ctx ends. A dropped watch resumes where it
// was. The sink hears of a failure if the first list fails, a request is refused, or the server is away for some 10 seconds.
func Follow[T any](ctx context.Context, c *Client, q Query, parse Parser[T], sink Sink[T]) {
	f := &follower[T]{client: c, query: q, parse: parse, sink: sink}
	source := cache.ToListWatcherWithWatchListSemantics(&cache.ListWatch{ListWithContextFunc: f.list, WatchFuncWithContext: f.watch}, f)
	reflector := cache.NewReflectorWithOptions(source, nil, f, cache.ReflectorOptions{TypeDescription: q.Kind.Resource(), Backoff: &followBackoff})
	ctx = klog.NewContext(ctx, klog.Logger{}) // The sink does the reporting.
	_ = followBackoff.DelayWithReset(clock.RealClock{}, time.Minute).Until(ctx, true, true, func(ctx context.Context) (bool, error) {
		err := reflector.ListAndWatchWithContext(ctx)
		if err != nil && ctx.Err() == nil && !expired(err) {
			f.synced = false
			sink.Fail(err)
		}
		return false, nil
	})
}

// follower is both the reflector's source and its store, so that only what the parser keeps passes between them.
type follower[T any] struct {
	client *Client
	query  Query
	parse  Parser[T]
	sink   Sink[T]
	listed []T  // on its way from list to Replace
	synced bool // the sink has had a Replace, and no Fail since
}

// IsWatchListSemanticsUnSupported makes the reflector start with a list, whose errors it reports.
func (*follower[T]) IsWatchListSemanticsUnSupported() bool { return true }

func (f *follower[T]) list(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
	var list metav1.List
	once := func() (err error) {
		f.listed = nil
		list.ResourceVersion, err = List(ctx, f.client, f.query, f.parse, func(o T) { f.listed = append(f.listed, o) })
		return err
	}
	if !f.synced {
		return &list, once()
	}
	return &list, retryThroughOutage(ctx, once) // An API server that shuts down may end a watch in a way that calls for a list.
}

// retryThroughOutage repeats a request for some seconds while the API server is away, and returns its last error.
func retryThroughOutage(ctx context.Context, request func() error) (err error) {
	_ = wait.PollUntilContextTimeout(ctx, time.Second, 10*time.Second, true, func(context.Context) (bool, error) {
		err = request()
		return !IsTemporary(err), nil
	})
	return err
}

func (f *follower[T]) watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	options.Watch = true
	request := f.query.collection(f.client.rest.Get(), "PartialObjectMetadata", options)
	var body io.ReadCloser
	err := retryThroughOutage(ctx, func() (err error) {
		body, err = request.Stream(ctx)
		return err
	})
	if IsTemporary(err) {
		return nil, fmt.Errorf("cannot watch: %v", err) //nolint:errorlint // The reflector would retry a refused connection for ever, in silence.
	} else if err != nil {
		return nil, err
	}
	return watch.NewStreamWatcher(eventDecoder[T]{body, newDecoder(body), f.parse}, apierrors.NewClientErrorReporter(http.StatusInternalServerError, "GET", "")), nil
}

func (f *follower[T]) Replace([]any, string) error {
	f.sink.Replace(f.listed)
	f.listed, f.synced = nil, true
	return nil
}
func (f *follower[T]) Add(o any) error    { return f.Update(o) }
func (f *follower[T]) Update(o any) error { f.sink.Update(o.(*parsed[T]).object); return nil }
func (f *follower[T]) Delete(o any) error { f.sink.Delete(o.(*parsed[T]).object); return nil }
func (f *follower[T]) Resync() error      { return nil }

// parsed carries an object through the reflector, which reads only its resource version.
type parsed[T any] struct {
	metav1.PartialObjectMetadata
	object T
}

type eventDecoder[T any] struct {
	body   io.Closer
	events *jsontext.Decoder
	parse  Parser[T]
}

func (d eventDecoder[T]) Close() { _ = d.body.Close() }

func (d eventDecoder[T]) Decode() (_ watch.EventType, _ runtime.Object, err error) {
	var event struct {
		Type   watch.EventType `json:"type"`
		Object jsontext.Value  `json:"object"`
	}
	if json.UnmarshalDecode(d.events, &event) != nil {
		return "", nil, io.EOF // However the stream broke, the watch can resume.
	}
	if event.Type == watch.Error {
		status, err := Decode[metav1.Status](event.Object)
		return event.Type, &status, err
	}
	o := &parsed[T]{}
	_, o.ResourceVersion = object.Identify(event.Object)
	if event.Type != watch.Bookmark {
		o.object, err = d.parse(event.Object)
	}
	return event.Type, o, err
}
