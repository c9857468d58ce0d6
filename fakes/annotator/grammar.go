package annotator

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"

	placementv1alpha1 "github.com/fleetproof/fleetproof/apis/placement/v1alpha1"
)

// Annotation is the key that asks for a placement.
const Annotation = "kubefleet.dev/cluster-selectors"

const (
	mostSelectors = 10
	mostKeys      = 10
	largestCount  = 999
)

var shorthands = map[string]string{"region": "topology.kubernetes.io/region", "alias": "kubefleet.dev/cluster-alias"}

// Parse reads the value of Annotation, such as "env=staging,count=All;region=eastus". One bad selector spoils the whole.
func Parse(value string) ([]placementv1alpha1.ClusterSelector, error) {
	parts := strings.Split(value, ";")
	if len(parts) > mostSelectors {
		return nil, fmt.Errorf("there are %d selectors, and at most %d are allowed", len(parts), mostSelectors)
	}
	selectors := make([]placementv1alpha1.ClusterSelector, len(parts))
	for i, part := range parts {
		var err error
		if selectors[i], err = parseSelector(part); err != nil {
			return nil, fmt.Errorf("selector %d: %w", i+1, err)
		}
	}
	return selectors, nil
}

func parseSelector(text string) (selector placementv1alpha1.ClusterSelector, err error) {
	labels := map[string]string{}
	for item := range strings.SplitSeq(text, ",") {
		key, value, _ := strings.Cut(item, "=")
		key, value = strings.TrimSpace(key), strings.TrimSpace(value)
		if long, isShort := shorthands[key]; isShort {
			key = long
		}
		switch {
		case key == "" || value == "":
			return selector, fmt.Errorf("%q is not KEY=VALUE", item)
		case labels[key] != "" || (key == "count" && selector.Count != nil):
			return selector, fmt.Errorf("%s is given twice", key)
		case key == "count":
			if selector.Count, err = parseCount(value); err != nil {
				return selector, err
			}
		case len(validation.IsQualifiedName(key))+len(validation.IsValidLabelValue(value)) > 0:
			return selector, fmt.Errorf("%q is not a valid label", item)
		default:
			labels[key] = value
		}
	}
	if len(labels) > mostKeys {
		return selector, fmt.Errorf("there are %d labels, and at most %d are allowed", len(labels), mostKeys)
	}
	if len(labels) > 0 {
		selector.Terms = []placementv1alpha1.Term{{MatchLabels: labels}}
	}
	if selector.Count == nil {
		selector.Count = &intstr.IntOrString{IntVal: 1}
	}
	return selector, nil
}

func parseCount(value string) (*intstr.IntOrString, error) {
	if value == placementv1alpha1.CountAll {
		return &intstr.IntOrString{Type: intstr.String, StrVal: value}, nil
	}
	count, err := strconv.ParseUint(value, 10, 16)
	if err != nil || count < 1 || count > largestCount {
		return nil, errors.New("count is a number from 1 to 999, or All")
	}
	return &intstr.IntOrString{IntVal: int32(count)}, nil
}
