package matrix

import (
	"crypto/sha256"
	"fmt"
	"regexp"
)

var tokenPattern = regexp.MustCompile(`fp[0-9a-f]{8}`)

// Token is the value of $(cell): a word that is valid in any name, and that no other cell has.
func (c *Cell) Token() string { return fmt.Sprintf("fp%.4x", sha256.Sum256([]byte(c.ID))) }

// TokenOf returns the token of the cell that an object belongs to, or "" if its name shows none.
func TokenOf(namespace, name string) string { return tokenPattern.FindString(namespace + "/" + name) }
