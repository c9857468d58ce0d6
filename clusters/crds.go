package clusters

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apiextensionsclient "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset/typed/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
)

const (
	digestAnnotation = "fleetproof.dev/digest"
	crdTimeout       = time.Minute
	crdPollInterval  = 10 * time.Millisecond
)

// InstallCRDs creates the definitions, or replaces those that an earlier call made,
// and returns once the API server enforces them.
func (c *Cluster) InstallCRDs(ctx context.Context, crds []*apiextensionsv1.CustomResourceDefinition) error {
	client, err := apiextensionsclient.NewForConfig(c.Config)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, crd := range crds {
		group.Go(func() error {
			if err := installCRD(ctx, client, crd.DeepCopy()); err != nil {
				return fmt.Errorf("install CRD %s on cluster %s: %w", crd.Name, c.Name, err)
			}
			return nil
		})
	}
	return group.Wait()
}

func installCRD(ctx context.Context, client *apiextensionsclient.ApiextensionsV1Client, crd *apiextensionsv1.CustomResourceDefinition) error {
	spec, err := json.Marshal(crd.Spec)
	if err != nil {
		return err
	}
	sum := sha256.Sum256(spec)
	digest := hex.EncodeToString(sum[:8])
	metav1.SetMetaDataAnnotation(&crd.ObjectMeta, digestAnnotation, digest)
	crd.ResourceVersion, crd.UID = "", ""

	api := client.CustomResourceDefinitions()
	existing, err := api.Get(ctx, crd.Name, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		if _, err := api.Create(ctx, crd, metav1.CreateOptions{}); err != nil {
			return err
		}
		return establish(ctx, api, crd.Name)
	case err != nil:
		return err
	case existing.Annotations[digestAnnotation] == digest:
		return nil
	}
	return replaceCRD(ctx, client, crd, digest)
}

// establish waits for a new CRD to be served, and then backdates that:
// for its first five seconds the API server delays each create by two.
func establish(ctx context.Context, api apiextensionsclient.CustomResourceDefinitionInterface, name string) error {
	return wait.PollUntilContextTimeout(ctx, crdPollInterval, crdTimeout, true, func(ctx context.Context) (bool, error) {
		crd, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return false, err
		}
		if names := apihelpers.FindCRDCondition(crd, apiextensionsv1.NamesAccepted); names != nil && names.Status == apiextensionsv1.ConditionFalse {
			return false, fmt.Errorf("its names were refused: %s", names.Message)
		}
		if !apihelpers.IsCRDConditionTrue(crd, apiextensionsv1.Established) {
			return false, nil
		}
		apihelpers.FindCRDCondition(crd, apiextensionsv1.Established).LastTransitionTime = metav1.NewTime(time.Now().Add(-time.Minute))
		_, err = api.UpdateStatus(ctx, crd, metav1.UpdateOptions{})
		if apierrors.IsConflict(err) {
			return false, nil
		}
		return err == nil, err
	})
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
		crd.ResourceVersion = existing.ResourceVersion
		_, err = api.Update(ctx, crd, metav1.UpdateOptions{})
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
