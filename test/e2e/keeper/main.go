// Command keeper is an ordinary controller-runtime program. It keeps testdata's contract copies, or with -certs its contract versions.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"log"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	runtimelog "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

var (
	elect    = flag.Bool("elect", false, "work only as the leader")
	hostname = flag.String("hostname", "", "the name of the Pod that it stands for")
	orphans  = flag.Bool("orphans", false, "forget the owner reference")
	address  = flag.String("address", "", "where to serve conversions")
	certs    = flag.String("certs", "", "the folder with tls.crt and tls.key")
)

func main() {
	flag.Parse()
	runtimelog.SetLogger(logr.FromSlogHandler(slog.Default().Handler()))
	// Nothing that waits this out can pass.
	lease := 10 * time.Minute
	options := manager.Options{
		Metrics:        server.Options{BindAddress: "0"},
		LeaderElection: *elect, LeaderElectionID: "keeper", LeaderElectionNamespace: "default", LeaseDuration: &lease,
	}
	access := config.GetConfigOrDie()
	// Leader election writes under the program's name all the same.
	access.UserAgent = "acme"
	var err error
	if *hostname != "" {
		options.LeaderElectionResourceLockInterface, err = resourcelock.NewFromKubeconfig(resourcelock.LeasesResourceLock, "default", "keeper",
			resourcelock.ResourceLockConfig{Identity: *hostname + "_1"}, access, 10*time.Second)
		check(err)
	}
	mgr, err := manager.New(access, options)
	check(err)
	k := keeper{mgr.GetClient()}
	if *certs == "" {
		check(builder.ControllerManagedBy(mgr).For(&corev1.ConfigMap{}).Complete(reconcile.AsReconciler(k.Client, k)))
	} else {
		webhook := &http.Server{Addr: *address, Handler: http.HandlerFunc(convert), ReadHeaderTimeout: time.Minute}
		go func() { check(webhook.ListenAndServeTLS(*certs+"/tls.crt", *certs+"/tls.key")) }()
		check(builder.ControllerManagedBy(mgr).For(widget("shop")).Complete(reconcile.Func(k.order)))
	}
	check(mgr.Start(context.Background()))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

type keeper struct{ client.Client }

// Reconcile does a ConfigMap's errand, and then copies its text to a Secret.
func (k keeper) Reconcile(ctx context.Context, source *corev1.ConfigMap) (_ reconcile.Result, err error) {
	text, wanted := source.Data["text"]
	if !wanted {
		return reconcile.Result{}, nil
	}
	child := metav1.ObjectMeta{Namespace: source.Namespace, Name: source.Name}
	if !*orphans {
		child.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(source, corev1.SchemeGroupVersion.WithKind("ConfigMap"))}
	}
	switch source.Data["errand"] {
	case "list-namespaces":
		var namespaces corev1.NamespaceList
		var names []string
		err = k.List(ctx, &namespaces)
		for _, namespace := range namespaces.Items {
			names = append(names, namespace.Name)
		}
		text = strings.Join(slices.Sorted(slices.Values(names)), " ")
	case "make-account":
		if err = k.Create(ctx, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: source.Namespace, Name: "keepers"}}); apierrors.IsAlreadyExists(err) {
			text, err = "the account was there already", nil
		}
	case "delete-pod":
		err = client.IgnoreNotFound(k.Delete(ctx, &corev1.Pod{ObjectMeta: child}))
	case "deploy":
		labels := map[string]string{"app": source.Name}
		err = client.IgnoreAlreadyExists(k.Create(ctx, &appsv1.Deployment{ObjectMeta: child, Spec: appsv1.DeploymentSpec{
			Selector: &metav1.LabelSelector{MatchLabels: labels},
			Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "none"}}}},
		}}))
	}
	if err != nil {
		return reconcile.Result{}, err
	}
	child.Annotations = map[string]string{"text": text}
	return reconcile.Result{}, client.IgnoreAlreadyExists(k.Create(ctx, &corev1.Secret{ObjectMeta: child}))
}

func widget(group string) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{"apiVersion": group + ".example.com/v1", "kind": "Widget"}}
}

// order makes a factory's Widget for each of a shop's.
func (k keeper) order(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	sold, built := widget("shop"), widget("factory")
	if err := k.Get(ctx, request.NamespacedName, sold); err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	built.SetNamespace(request.Namespace)
	built.SetName(request.Name)
	built.Object["spec"] = sold.Object["spec"]
	return reconcile.Result{}, client.IgnoreAlreadyExists(k.Create(ctx, built))
}

// convert renames a field: v1's size is v2's width.
func convert(w http.ResponseWriter, r *http.Request) {
	var review apiextensionsv1.ConversionReview
	if err := json.NewDecoder(r.Body).Decode(&review); err != nil || r.URL.Path != "/convert" {
		http.Error(w, "not a conversion", http.StatusBadRequest)
		return
	}
	from, to := "width", "size"
	if strings.HasSuffix(review.Request.DesiredAPIVersion, "/v2") {
		from, to = to, from
	}
	objects := review.Request.Objects
	for i := range objects {
		object := &unstructured.Unstructured{}
		check(object.UnmarshalJSON(objects[i].Raw))
		object.SetAPIVersion(review.Request.DesiredAPIVersion)
		value, found, err := unstructured.NestedFieldNoCopy(object.Object, "spec", from)
		if found {
			object.Object["spec"] = map[string]any{to: value}
		}
		text, encodingErr := object.MarshalJSON()
		check(errors.Join(err, encodingErr))
		objects[i].Raw = text
	}
	review.Response = &apiextensionsv1.ConversionResponse{UID: review.Request.UID, ConvertedObjects: objects, Result: metav1.Status{Status: metav1.StatusSuccess}}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(review) // The API server reports an answer that it did not get.
}
