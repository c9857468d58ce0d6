package matrix

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/fleetproof/fleetproof/matrix/internal/yamlfile"
)

// WithGaps returns a subject file with more known gaps. It keeps the file's comments and anchors,
// and gives a gap another id if its own is taken.
func WithGaps(file File, gaps []Gap) ([]byte, error) {
	if len(gaps) == 0 {
		return file.Text, nil
	}
	var document yaml.Node
	if err := yaml.Unmarshal(file.Text, &document); err != nil || len(document.Content) == 0 || document.Content[0].Kind != yaml.MappingNode {
		return nil, errors.Join(fmt.Errorf("%s does not start with its subject", file.Name), err)
	}
	root := document.Content[0]
	list := yamlfile.Field(root, "knownGaps")
	if list == nil {
		list = &yaml.Node{}
		root.Content = append(root.Content, yamlfile.Encode("knownGaps", 0), list)
	}
	if list.Kind != yaml.SequenceNode {
		*list = yaml.Node{Kind: yaml.SequenceNode}
	}
	list.Style = 0
	for _, gap := range gaps {
		for n, id := 2, gap.ID; slices.ContainsFunc(list.Content, func(other *yaml.Node) bool {
			taken := yamlfile.Field(other, "id")
			return taken != nil && taken.Value == gap.ID
		}); n++ {
			gap.ID = fmt.Sprintf("%s-%d", id, n)
		}
		entry := &yaml.Node{}
		if err := entry.Encode(struct {
			ID           string
			Cells        []string
			Fails        map[string]string
			Reason, Link string
		}{gap.ID, gap.Cells, gap.Fails, gap.Reason, gap.Link}); err != nil {
			return nil, err
		}
		list.Content = append(list.Content, entry)
	}
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(&document), encoder.Close())
	return out.Bytes(), err
}
