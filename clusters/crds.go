package clusters

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apiextensionsclient "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset/typed/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
	"k8s.io/client-go/util/retry"
)

const (
	digestAnnotation = "fleetproof.dev/digest"
	crdTimeout       = time.Minute
	crdPollInterval  = 10 * time.Millisecond
)

// ErrOtherCRD means that a Shared cluster already has a different definition of the same name.
var ErrOtherCRD = errors.New("the cluster already has a different one, which fleetproof does not replace")

// InstallCRDs creates the definitions, or replaces those that an earlier call made, and returns once the API server
// enforces them. On a Shared cluster it replaces no other: it installs the rest, and returns ErrOtherCRD.
func (c *Cluster) InstallCRDs(ctx context.Context, crds []*apiextensionsv1.CustomResourceDefinition) error {
	client, err := apiextensionsclient.NewForConfig(c.Config)
	if err != nil {
		return err
	}
	var group sync.WaitGroup
	created, faults := make([]bool, len(crds)), make([]error, len(crds))
	for i, crd := range crds {
		group.Go(func() {
			replaceable := !c.Shared || slices.Contains(c.installed, crd.Name)
			if created[i], faults[i] = installCRD(ctx, client, crd.DeepCopy(), replaceable); faults[i] != nil {
				faults[i] = fmt.Errorf("install CRD %s on cluster %s: %w", crd.Name, c.Name, faults[i])
			}
		})
	}
	group.Wait()
	for i, crd := range crds {
		if created[i] {
			c.installed = append(c.installed, crd.Name)
		}
		if faults[i] == nil {
			c.noteServed(crd)
		}
	}
	if i := slices.IndexFunc(faults, func(err error) bool { return err != nil && !errors.Is(err, ErrOtherCRD) }); i >= 0 {
		return faults[i]
	}
	return errors.Join(faults...)
}

func (c *Cluster) noteServed(crd *apiextensionsv1.CustomResourceDefinition) {
	if c.served == nil {
		c.served = map[string]metav1.TypeMeta{}
	}
	for _, version := range crd.Spec.Versions {
		if version.Served {
			c.served[crd.Name] = metav1.TypeMeta{APIVersion: crd.Spec.Group + "/" + version.Name, Kind: crd.Spec.Names.Kind}
		}
	}
}

func installCRD(ctx context.Context, client *apiextensionsclient.ApiextensionsV1Client, crd *apiextensionsv1.CustomResourceDefinition, replaceable bool) (created bool, err error) {
	spec, err := json.Marshal(crd.Spec)
	if err != nil {
		return false, err
	}
	sum := sha256.Sum256(spec)
	digest := hex.EncodeToString(sum[:8])
	metav1.SetMetaDataAnnotation(&crd.ObjectMeta, digestAnnotation, digest)
	crd.ResourceVersion, crd.UID = "", ""

	api := client.CustomResourceDefinitions()
	existing, err := api.Get(ctx, crd.Name, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		// An interrupt must not leave it unknown whether the definition was made.
		made, err := api.Create(context.WithoutCancel(ctx), crd, metav1.CreateOptions{})
		if err != nil {
			return false, err
		}
		return true, establish(ctx, api, made)
	case err != nil:
		return false, err
	case !replaceable:
		if apiextensionsv1.SetObjectDefaults_CustomResourceDefinition(crd); !equality.Semantic.DeepEqual(crd.Spec, existing.Spec) {
			return false, ErrOtherCRD
		}
		return false, nil
	case existing.Annotations[digestAnnotation] == digest:
		return false, nil
	}
	return false, replaceCRD(ctx, client, crd, digest)
}

// removeCRDs deletes the definitions that InstallCRDs created, except any whose objects would go with it.
func (c *Cluster) removeCRDs() error {
	ctx, cancel := context.WithTimeout(context.Background(), crdTimeout)
	defer cancel()
	client, err := apiextensionsclient.NewForConfig(c.Config)
	if err != nil {
		return err
	}
	api, objects := client.CustomResourceDefinitions(), metadata.NewForConfigOrDie(c.Config)
	remove := func(name string) error {
		crd, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		version, _ := apihelpers.GetCRDStorageVersion(crd)
		left, err := objects.Resource(schema.GroupVersionResource{Group: crd.Spec.Group, Version: version, Resource: crd.Spec.Names.Plural}).List(ctx, metav1.ListOptions{Limit: 1})
		if err == nil && len(left.Items) > 0 {
			return fmt.Errorf("it still has objects, such as %s", left.Items[0].Name)
		} else if err != nil && !apierrors.IsNotFound(err) {
			return err
		}
		err = api.Delete(ctx, name, metav1.DeleteOptions{})
		if err != nil {
			return err
		}
		return wait.PollUntilContextCancel(ctx, crdPollInterval, true, func(ctx context.Context) (bool, error) {
			_, err := api.Get(ctx, name, metav1.GetOptions{})
			return false, err
		})
	}
	var faults []error
	for _, name := range c.installed {
		if err := remove(name); !apierrors.IsNotFound(err) {
			faults = append(faults, fmt.Errorf("CRD %s is left on cluster %s: %w", name, c.Name, err))
		}
	}
	c.installed = nil
	return errors.Join(faults...)
}

// establish waits for a new CRD to be served, and then backdates that:
// for its first five seconds the API server delays each create by two.
func establish(ctx context.Context, api apiextensionsclient.CustomResourceDefinitionInterface, made *apiextensionsv1.CustomResourceDefinition) error {
	ctx, cancel := context.WithTimeout(ctx, crdTimeout)
	defer cancel()
	// Definitions are large, so polling them would take the CPU that establishing them needs.
	changes := &cache.ListWatch{WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
		options.FieldSelector = fields.OneTermEqualSelector("metadata.name", made.Name).String()
		return api.Watch(ctx, options)
	}}
	_, err := watchtools.Until(ctx, made.ResourceVersion, changes, func(event watch.Event) (bool, error) {
		crd, isCRD := event.Object.(*apiextensionsv1.CustomResourceDefinition)
		if !isCRD {
			return false, apierrors.FromObject(event.Object)
		}
		if names := apihelpers.FindCRDCondition(crd, apiextensionsv1.NamesAccepted); names != nil && names.Status == apiextensionsv1.ConditionFalse {
			return false, fmt.Errorf("its names were refused: %s", names.Message)
		}
		if !apihelpers.IsCRDConditionTrue(crd, apiextensionsv1.Established) {
			return false, nil
		}
		apihelpers.FindCRDCondition(crd, apiextensionsv1.Established).LastTransitionTime = metav1.NewTime(time.Now().Add(-time.Minute))
		_, err := api.UpdateStatus(ctx, crd, metav1.UpdateOptions{})
		if apierrors.IsConflict(err) {
			return false, nil
		}
		return err == nil, err
	})
	return err
}

// replaceCRD adds a printer column named after the digest. The API server swaps a CRD's
// columns and its schema together, and the column is the only sign that it has.
func replaceCRD(ctx context.Context, client *apiextensionsclient.ApiextensionsV1Client, crd *apiextensionsv1.CustomResourceDefinition, digest string) error {
	var path string
	for i := range crd.Spec.Versions {
		if version := &crd.Spec.Versions[i]; version.Served {
			version.AdditionalPrinterColumns = append(version.AdditionalPrinterColumns,
				apiextensionsv1.CustomResourceColumnDefinition{Name: digest, Type: "string", JSONPath: ".metadata.name", Priority: 1})
			path = "/apis/" + crd.Spec.Group + "/" + version.Name + "/" + crd.Spec.Names.Plural
		}
	}
	api := client.CustomResourceDefinitions()
	err := retry.RetryOnConflict(retry.DefaultRetry, func() error {
		existing, err := api.Get(ctx, crd.Name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		next := crd.DeepCopy()
		next.ResourceVersion = existing.ResourceVersion
		// The API server refuses to forget a version that it has stored objects in, even if those are gone.
		for _, version := range existing.Spec.Versions {
			if apihelpers.IsStoredVersion(existing, version.Name) && !slices.ContainsFunc(crd.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return v.Name == version.Name }) {
				version.Served, version.Storage = false, false
				next.Spec.Versions = append(next.Spec.Versions, version)
			}
		}
		_, err = api.Update(ctx, next, metav1.UpdateOptions{})
		return err
	})
	if err != nil {
		return err
	}
	return wait.PollUntilContextTimeout(ctx, crdPollInterval, crdTimeout, true, func(ctx context.Context) (bool, error) {
		table, err := client.RESTClient().Get().AbsPath(path).SetHeader("Accept", "application/json;as=Table;v=v1;g=meta.k8s.io").DoRaw(ctx)
		return bytes.Contains(table, []byte(digest)), err
	})
}
