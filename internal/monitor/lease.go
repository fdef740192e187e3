package monitor

import (
	"context"
	"strings"

	coordinationv1 "k8s.io/api/coordination/v1"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/kube"
)

var leases = object.Kind{Group: coordinationv1.GroupName, Version: "v1", Plural: "leases"}

// OwnLease makes the monitor's service account the owner of its Lease, so that an uninstall removes it.
// Once that owner has gone, no pod can create the Lease again. A monitor that runs as anyone else sets no owner.
func OwnLease(ctx context.Context, client *kube.Client, lease object.Key) error {
	user, err := client.User(ctx)
	account, inLeasesNamespace := strings.CutPrefix(user.Username, "system:serviceaccount:"+lease.Namespace+":")
	if err != nil || !inLeasesNamespace || user.UID == "" {
		return err
	}
	owner := kube.SetOwner("ServiceAccount", account, user.UID)
	return client.Patch(ctx, object.Ref{Kind: leases, Key: lease}, stamp.FieldManager, []kube.Operation{owner})
}
