package main

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"

	"gomodules.xyz/jsonpatch/v2"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

func serveWebhooks(server webhook.Server) {
	server.Register("/mutate", &admission.Webhook{Handler: admission.HandlerFunc(mutate)})
	server.Register("/validate", &admission.Webhook{Handler: admission.HandlerFunc(validate)})
}

func mutate(_ context.Context, request admission.Request) admission.Response {
	var db resource
	if err := json.Unmarshal(request.Object.Raw, &db); err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	if has("mirrors-annotations") && len(db.Annotations) > 0 {
		return admission.Patched("", jsonpatch.NewOperation("add", "/spec/volumeAnnotations", db.Annotations))
	}
	return admission.Allowed("")
}

func validate(_ context.Context, request admission.Request) admission.Response {
	var db, old resource
	if err := json.Unmarshal(request.Object.Raw, &db); err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	if json.Unmarshal(request.OldObject.Raw, &old) != nil { // It is being created.
		return admission.Allowed("")
	}
	switch {
	case !maps.Equal(db.Spec.VolumeAnnotations, old.Spec.VolumeAnnotations):
		return admission.Denied("spec.volumeAnnotations cannot change")
	case db.Spec.Version < old.Spec.Version && db.Spec.Version != unknownVersion:
		return admission.Denied("a database cannot be downgraded")
	}
	return admission.Allowed("")
}
