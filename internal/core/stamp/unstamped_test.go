package stamp

import (
	"maps"
	"slices"
	"testing"
)

func TestWhatIsLeftAsSentGetsAtMostTheBump(t *testing.T) {
	plain, leftover := &sample{}, &sample{annotations: stamped()}
	tagged := func(id string) annotations { return annotations{DeploymentIDKey: id} }
	for _, c := range []struct {
		row   string
		write Write
		old   *sample
		sent  sample

		bumped, warned bool
	}{
		{row: "create"},
		{row: "create, tagged", sent: sample{annotations: tagged("a")}, warned: true},
		{row: "create, owned and tagged", sent: sample{annotations: tagged("a"), metadata: ownedByOne}},
		{row: "a change", old: plain, sent: sample{spec: resized}},
		{row: "a first deployment-id", old: plain, sent: sample{annotations: tagged("a")}, bumped: true, warned: true},
		{row: "a new deployment-id", old: &sample{annotations: tagged("a")}, sent: sample{annotations: tagged("b")}, bumped: true},
		{row: "the same with a change", old: &sample{annotations: tagged("a")}, sent: sample{annotations: tagged("b"), spec: resized}},
		{row: "the same when owned", old: &sample{annotations: tagged("a")}, sent: sample{annotations: tagged("b"), metadata: ownedByOne}},
		{row: "the same behind a strict webhook", write: Write{StrictWebhook: strict}, old: &sample{annotations: tagged("a")}, sent: sample{annotations: tagged("b")}, warned: true},
		{row: "the same deployment-id", old: &sample{annotations: tagged("a")}, sent: sample{annotations: tagged("a")}},
		{row: "a deployment-id is removed", old: &sample{annotations: tagged("a")}},
		{row: "a redeployer", write: Write{ByRedeployer: true}, old: plain, bumped: true},
		{row: "a redeployer's change", write: Write{ByRedeployer: true}, old: plain, sent: sample{spec: resized}},
		{row: "a redeployer's dry run", write: Write{ByRedeployer: true, DryRun: true}, old: plain},
		{row: "a leftover stamp is kept", old: leftover, sent: sample{annotations: stamped(), spec: resized}},
		{row: "a leftover stamp is dropped", old: leftover},
	} {
		c.write.Treatment, c.write.MayBeCopied, c.write.History = LeftAsSent, true, 5
		got := decide(t, c.write, c.old, c.sent)
		if !maps.Equal(got.Metadata.Annotations, c.sent.annotations) {
			t.Errorf("%s: the annotations became %v", c.row, got.Metadata.Annotations)
		}
		if (got.Bump != "") != c.bumped || (len(got.Patch) > 0) != c.bumped || (len(got.Warnings) > 0) != c.warned {
			t.Errorf("%s: got the patch %v and the warnings %q", c.row, got.Patch, got.Warnings)
		}
	}
}

func TestARedeployIsTakenOffWhatIsLeftAsSent(t *testing.T) {
	got := decide(t, Write{Treatment: LeftAsSent}, &sample{annotations: stamped()}, sample{annotations: stamped(RedeployKey, "again")})
	if !maps.Equal(got.Metadata.Annotations, stamped()) || got.Bump != "again" {
		t.Errorf("got %v and the bump %q", got.Metadata.Annotations, got.Bump)
	}
}

func TestOnlyManagersOfTheDesiredStateCount(t *testing.T) {
	got := (&Object{managedFields: []byte(`[
		{"manager": "labeller", "fieldsV1": {"f:metadata": {"f:annotations": {"f:spec": {}}}}},
		{"fieldsV1": {"f:metadata": {}, "f:spec": {"f:size": {}}}, "manager": "Terraform"},
		{"manager": "operator", "subresource": "status", "fieldsV1": {"f:status": {}}},
		{"manager": "no-fields", "fieldsV1": null},
		{"manager": "specless", "fieldsV1": {"f:data": {}}}]`)}).SpecManagers()
	if !slices.Equal(got, []string{"Terraform", "specless"}) || (&Object{managedFields: []byte("null")}).SpecManagers() != nil {
		t.Errorf("got %q", got)
	}
}
