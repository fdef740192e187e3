package main

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"genstamp.io/genstamp/test/bed"
	"genstamp.io/genstamp/test/fixture"
)

// values are those of the README's install.
const values = "{ownGroups: [example.com]}"

const (
	databases fixture.Kind = "databases.example.com"
	queues    fixture.Kind = "queues.example.com"
)

// setUp installs genstamp and two operators, and ships the release before the one that the story is about.
func (s *story) setUp() {
	s.check(s.bed.Install(values))
	if s.err != nil {
		return
	}
	s.check(errors.Join(databases.Install(s.bed, fixture.WithConditions), queues.Install(s.bed, fixture.WithConditions)))
	s.await(func() error { return rulesHold(s.bed) })
	s.check(errors.Join(
		fixture.StartKubelet(s.ctx, s.bed),
		fixture.Run(s.ctx, s.bed, databases, reconcileDatabase, predicate.GenerationChangedPredicate{}),
		fixture.Run(s.ctx, s.bed, queues, reconcileQueue, predicate.GenerationChangedPredicate{}),
		s.shell("kubectl create clusterrolebinding ci --clusterrole=cluster-admin --user=ci").Err(),
	))
	s.await(func() error { return s.shell(ship("release-114")).Err() })
}

func ship(id string) string {
	return fmt.Sprintf("genstamp ship --id %s --as ci -f examples/shop.yaml", id)
}

// rulesHold asks the API server, which takes up the rules a moment after the pods have written them.
func rulesHold(b *bed.Bed) error {
	dryRun := fixture.Write{Method: fixture.Create, DryRun: true}
	if reply := dryRun.Send(b, queues.Object("probe", 1)); reply.Err != nil || fixture.ID(reply.Unstructured) == "" {
		return errors.Join(errors.New("objects are not stamped yet"), reply.Err)
	}
	if dryRun.Send(b, fixture.Kind("probes.example.com").CRD(fixture.Missing)).Err == nil {
		return errors.New("CRDs are not checked yet")
	}
	return nil
}

func reconcileDatabase(ctx context.Context, api client.Client, database *unstructured.Unstructured) error {
	if err := fixture.OwnWorkload(ctx, api, database); err != nil {
		return err
	}
	return fixture.ReportReady(ctx, api, database)
}

// reconcileQueue has a common bug: it meets a passing error, and does not try again.
func reconcileQueue(ctx context.Context, api client.Client, queue *unstructured.Unstructured) error {
	if fixture.ID(queue) == "release-118" {
		return reconcile.TerminalError(errors.New("the broker timed out"))
	}
	return fixture.ReportReady(ctx, api, queue)
}
