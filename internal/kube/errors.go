package kube

import (
	"errors"
	"net/http"
	"regexp"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// IsTemporary reports an error that says nothing about the request: the API server is away, overloaded or failing.
func IsTemporary(err error) bool {
	if status := new(apierrors.StatusError); errors.As(err, &status) {
		return status.ErrStatus.Code >= http.StatusInternalServerError || status.ErrStatus.Code == http.StatusTooManyRequests
	}
	return err != nil
}

// A webhook or a policy picks its own status code, so only the API server's wording shows a denial.
var denialWording = regexp.MustCompile(`(.+?) denied (the )?request`)

// Denier returns the start of a denial, which names the webhook or the admission policy. It is "" for any other error, and for nil.
func Denier(err error) string {
	status, answered := errors.AsType[*apierrors.StatusError](err)
	if !answered {
		return ""
	}
	if match := denialWording.FindStringSubmatch(status.Error()); match != nil {
		return match[1]
	}
	return ""
}

// IsDenial reports whether a webhook or an admission policy refused a write.
func IsDenial(err error) bool { return Denier(err) != "" }
