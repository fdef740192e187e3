package health

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"genstamp.io/genstamp/internal/core/applier"
	"genstamp.io/genstamp/internal/core/health/builtin"
	"genstamp.io/genstamp/internal/core/health/freshness"
	"genstamp.io/genstamp/internal/core/health/profile"
	"genstamp.io/genstamp/internal/core/health/readiness"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/text/jsonscan"
	"genstamp.io/genstamp/internal/text/safetext"
)

// Parse reads an object that is to be judged. It does all the work that needs the whole object, so that Judge is cheap.
func (j *Judge) Parse(data []byte) (object.Object, error) {
	d, err := object.Decode(data)
	if err != nil {
		return object.Object{}, err
	}
	return j.Read(d), nil
}

// Read is Parse for an object that has been decoded.
func (j *Judge) Read(d *object.Document) object.Object {
	o := d.Object
	o.Identity = j.stamping.Identify(d.Metadata, d.JSON)
	ignored, pausedBy := j.readAnnotations(d.Metadata.Annotations)
	var answers profile.Answers
	if j.profile != nil && ignored == "" {
		answers = j.profile.Evaluate(d.JSON)
	}
	if why := cmp.Or(ignored, j.whyPlainData(d, answers)); why != "" {
		o.Unjudged, o.Suspended = "it is plain data: "+why, false
		o.Reading = object.Reading{PlainData: true, Result: readiness.Result{Readiness: readiness.Ready, Message: o.Unjudged}}
		return o
	}
	if answers.Suspended {
		pausedBy = "its profile says that it is suspended"
	}
	if pausedBy != "" {
		o.Suspended, o.SuspendedBy = true, pausedBy
	}

	unwritten := j.isUnwritten(d.Status)
	o.Unanswered = j.kind.DeclaredBelow && !j.kind.Declared && unwritten
	if j.source.Observed != "" {
		o.ObservedGeneration, o.WrongType, o.Unanswered = answers.Observed, false, answers.NotObserved
		if answers.BadlyObserved {
			o.Unjudged = safetext.Line(answers.Problem.Error())
		}
	}
	o.Reading = j.read(o, d, unwritten, answers)
	return o
}

func (j *Judge) readAnnotations(annotations map[string]string) (ignored, pausedBy string) {
	const longestReason = 200
	for _, pause := range j.pauses {
		if value, there := annotations[pause.Annotation]; there && pause.IsOn(value) {
			pausedBy = "it is paused by the annotation " + pause.Annotation
		}
	}
	return safetext.Clip(strings.TrimSpace(annotations[IgnoreKey]), longestReason), pausedBy
}

func (j *Judge) whyPlainData(d *object.Document, answers profile.Answers) string {
	switch {
	case answers.Ignore:
		return "its profile says so"
	case j.hasNoStatus():
		return "its kind reports no status"
	case j.kind.NoSubresource && d.Spec == nil && !j.profileReadsStatus():
		// Its status is its content: each write raises the generation, and any that it names is another object's.
		return "it has neither a spec nor a status subresource"
	}
	return ""
}

// isUnwritten reports whether a status is absent, empty, or only what the schema's defaults put there.
func (j *Judge) isUnwritten(status []byte) bool {
	r := jsonscan.NewReader(status)
	if r.Peek() != jsontext.KindBeginObject {
		return status == nil
	}
	for name := range r.Members() {
		switch value := r.Raw(); string(value) {
		case "null", "[]", "{}", `""`:
		default:
			if !j.isDefault(string(name), value) {
				return false
			}
		}
	}
	return true
}

func (j *Judge) isDefault(field string, value []byte) (same bool) {
	if j.kind.DefaultStatus != "" {
		r := jsonscan.NewReader([]byte(j.kind.DefaultStatus))
		r.Member(field, func() { same = jsonscan.Equal(r.Raw(), value) })
	}
	return same
}

// read lets the profile's answers overrule the general rules, whose message still says the most.
func (j *Judge) read(o object.Object, d *object.Document, unwritten bool, answers profile.Answers) object.Reading {
	result := j.byGeneralRules(o, d, unwritten)
	overrule := func(with readiness.Readiness) {
		if result.Readiness == readiness.Unknown || (result.Readiness == readiness.Ready) != (with == readiness.Ready) {
			result = readiness.Result{Message: fmt.Sprintf("its profile says that it is %s", strings.ReplaceAll(string(with), "-", " "))}
		}
		result.Readiness, result.Generation = with, 0
	}
	switch {
	case answers.Problem != nil && (!unwritten || !answers.Problem.IsAbsence()):
		return object.Reading{ProfileError: true, Result: readiness.Result{Readiness: readiness.Unknown, Message: answers.Problem.Error()}}
	case answers.Failed != nil && *answers.Failed:
		overrule(readiness.Failed)
	case answers.Ready != nil && *answers.Ready:
		overrule(readiness.Ready)
	case result.Readiness == readiness.Failed && answers.Failed == nil:
	case answers.Ready != nil, result.Readiness == readiness.Failed, unwritten && j.profileReadsStatus():
		overrule(readiness.NotReady)
	}
	if result.Readiness == readiness.Unknown {
		return object.Reading{Result: result, Outline: readiness.OutlineOf(d.Status)}
	}
	return object.Reading{Result: result}
}

func (j *Judge) byGeneralRules(o object.Object, d *object.Document, unwritten bool) readiness.Result {
	switch {
	case unwritten && !j.kind.Known:
		return readiness.Result{Readiness: readiness.Unknown, Message: "it has no status, and without its CRD nobody can tell whether it should"}
	case unwritten:
		return readiness.Result{Readiness: readiness.NotReady, Message: "no controller has written its status yet"}
	}
	subject := readiness.Subject{
		APIVersion: strings.TrimPrefix(j.kind.Group+"/"+j.kind.Version, "/"), Kind: j.kind.Kind,
		Generation: o.Generation, Created: o.Created, Spec: d.Spec, Status: d.Status, Conditions: convert(o.Conditions),
	}
	if j.builtIn {
		return builtin.Readiness(subject)
	}
	result := readiness.Custom(subject)
	if status := applier.Read(j.kind, d); status != nil {
		return status.Readiness(result)
	}
	return result
}

func convert(conditions []freshness.Condition) []readiness.Condition {
	converted := make([]readiness.Condition, len(conditions))
	for i, c := range conditions {
		converted[i] = readiness.Condition(c)
	}
	return converted
}
