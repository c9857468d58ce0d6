package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

const finalizer = "example.com/directory"

type database = unstructured.Unstructured

func newDatabase() *database {
	return &database{Object: map[string]any{"apiVersion": "example.com/v1", "kind": "Database"}}
}

type reconciler struct {
	client.Client
	live client.Reader
	bug  string
	// Only bugs rely on these, which a restart loses.
	passwords map[types.UID]string
	seen      map[client.ObjectKey]bool
}

// entry is in another namespace than its Database, so it can have no owner.
func entry(key client.ObjectKey) *corev1.ConfigMap {
	return &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespacePublic, Name: key.Namespace + "." + key.Name},
		Data:       map[string]string{"namespace": key.Namespace, "database": key.Name},
	}
}

func listedDatabase(_ context.Context, object client.Object) []reconcile.Request {
	if data := object.(*corev1.ConfigMap).Data; data["database"] != "" {
		return []reconcile.Request{{NamespacedName: client.ObjectKey{Namespace: data["namespace"], Name: data["database"]}}}
	}
	return nil
}

func (r *reconciler) Reconcile(ctx context.Context, request reconcile.Request) (result reconcile.Result, err error) {
	db := newDatabase()
	err = r.Get(ctx, request.NamespacedName, db)
	switch {
	case apierrors.IsNotFound(err) && r.bug == noFinalizer && r.seen[request.NamespacedName]:
		return result, client.IgnoreNotFound(r.Delete(ctx, entry(request.NamespacedName)))
	case err != nil:
		return result, client.IgnoreNotFound(err)
	case db.GetDeletionTimestamp() != nil:
		if err := r.Delete(ctx, entry(request.NamespacedName)); client.IgnoreNotFound(err) != nil || !controllerutil.RemoveFinalizer(db, finalizer) {
			return result, client.IgnoreNotFound(err)
		}
		return result, client.IgnoreNotFound(r.Update(ctx, db))
	case r.bug != noFinalizer && controllerutil.AddFinalizer(db, finalizer):
		return result, r.Update(ctx, db)
	}
	r.seen[request.NamespacedName] = true
	return result, r.build(ctx, db)
}

func (r *reconciler) build(ctx context.Context, db *database) error {
	before := db.DeepCopy()
	status, _, _ := unstructured.NestedMap(db.Object, "status")
	if status == nil {
		status = map[string]any{}
	}
	created, err := r.keepSecret(ctx, db)
	if err != nil {
		return err
	} else if created || r.bug != twoWrites {
		status["secret"] = db.GetName()
	}
	deployment, err := r.keepDeployment(ctx, db)
	if err = errors.Join(err, r.keepEntry(ctx, db)); err != nil {
		return err
	}
	status["observedGeneration"], status["ready"] = db.GetGeneration(), deployment.Status.ReadyReplicas == *deployment.Spec.Replicas
	if passes, _ := status["passes"].(int64); r.bug == hotLoop {
		status["passes"] = passes + 1
	}
	if db.Object["status"] = status; equality.Semantic.DeepEqual(db, before) {
		return nil
	}
	return r.Status().Patch(ctx, db, client.MergeFrom(before))
}

func (r *reconciler) keepEntry(ctx context.Context, db *database) error {
	wanted := entry(client.ObjectKeyFromObject(db))
	if err := r.Get(ctx, client.ObjectKeyFromObject(wanted), &corev1.ConfigMap{}); !apierrors.IsNotFound(err) {
		return err
	}
	// Nothing would remove an entry that a lagging cache had made for a Database that is gone.
	current := newDatabase()
	if err := r.live.Get(ctx, client.ObjectKeyFromObject(db), current); err != nil || current.GetDeletionTimestamp() != nil {
		return client.IgnoreNotFound(err)
	}
	return r.Create(ctx, wanted)
}

func (r *reconciler) keepSecret(ctx context.Context, db *database) (created bool, err error) {
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: db.GetNamespace(), Name: db.GetName()}}
	done, err := controllerutil.CreateOrUpdate(ctx, r.Client, secret, func() error {
		password := string(secret.Data["password"])
		if r.bug == rotation {
			password = r.passwords[db.GetUID()]
		}
		r.passwords[db.GetUID()] = cmp.Or(password, rand.Text())
		secret.Data = map[string][]byte{"password": []byte(r.passwords[db.GetUID()])}
		return controllerutil.SetControllerReference(db, secret, r.Scheme())
	})
	return done == controllerutil.OperationResultCreated, err
}

func (r *reconciler) keepDeployment(ctx context.Context, db *database) (*appsv1.Deployment, error) {
	deployment := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: db.GetNamespace(), Name: db.GetName()}}
	fill := func() error {
		replicas, _, _ := unstructured.NestedInt64(db.Object, "spec", "replicas")
		if deployment.Spec.Replicas = ptr.To(int32(replicas)); deployment.Spec.Selector == nil { //nolint:gosec // It is an example.
			labels := map[string]string{"database": db.GetName()}
			deployment.Labels, deployment.Spec.Selector, deployment.Spec.Template.Labels = labels, &metav1.LabelSelector{MatchLabels: labels}, labels
			deployment.Spec.Template.Spec.Containers = []corev1.Container{{Name: "database", Image: "database"}}
		}
		return controllerutil.SetControllerReference(db, deployment, r.Scheme())
	}
	switch cached := deployment.DeepCopy(); {
	case r.bug == staleCache && r.Get(ctx, client.ObjectKeyFromObject(cached), cached) == nil && !metav1.IsControlledBy(cached, db):
		if err := client.IgnoreNotFound(r.Delete(ctx, cached)); err != nil {
			return nil, err
		}
		return deployment, errors.Join(fill(), r.Create(ctx, deployment))
	case r.bug == duplicate:
		return r.keepGenerated(ctx, db, deployment, fill)
	}
	_, err := controllerutil.CreateOrUpdate(ctx, r.Client, deployment, fill)
	return deployment, err
}

// keepGenerated knows a Deployment only by the name that the Database's annotation gives.
func (r *reconciler) keepGenerated(ctx context.Context, db *database, deployment *appsv1.Deployment, fill func() error) (*appsv1.Deployment, error) {
	const annotation = "example.com/deployment"
	current := newDatabase()
	if err := r.live.Get(ctx, client.ObjectKeyFromObject(db), current); err != nil {
		return nil, err
	}
	if deployment.Name = current.GetAnnotations()[annotation]; deployment.Name != "" {
		_, err := controllerutil.CreateOrUpdate(ctx, r.Client, deployment, fill)
		return deployment, err
	}
	deployment.GenerateName = db.GetName() + "-"
	if err := errors.Join(fill(), r.Create(ctx, deployment)); err != nil {
		return nil, err
	}
	named := current.DeepCopy()
	named.SetAnnotations(map[string]string{annotation: deployment.Name})
	return deployment, r.Patch(ctx, named, client.MergeFrom(current))
}
