package webhook

import (
	"testing"

	"genstamp.io/genstamp/internal/kube"
)

func TestWhichConfigurationGetsItsNamespaceAsOwner(t *testing.T) {
	const atService = `"webhooks": [{"clientConfig": {"service": {"namespace": "platform"}}}]`
	for text, want := range map[string]string{
		atService: "platform",
		atService + `, "metadata": {"managedFields": [{"manager": "helm"}]}`:                 "platform",
		atService + `, "metadata": {"managedFields": [{"manager": "argocd-controller"}]}`:    "",
		atService + `, "metadata": {"annotations": {"argocd.argoproj.io/tracking-id": "a"}}`: "",
		atService + `, "metadata": {"ownerReferences": [{"kind": "Operator"}]}`:              "",
		`"webhooks": [{"clientConfig": {"url": "https://127.0.0.1"}}]`:                       "",
		`"webhooks": []`: "",
	} {
		stored, err := kube.Decode[ownConfiguration]([]byte("{" + text + "}"))
		if got := namespaceToOwn(&stored); err != nil || got != want {
			t.Errorf("%s: got %q and %v, want %q", text, got, err, want)
		}
	}
}
