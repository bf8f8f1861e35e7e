"""Characters that hold the place of something until the words around it have been mended."""

GAP = "\ue000"  # For what cannot be said, such as code or an address.
WITHHELD = "\ue001"  # For what may be a secret, or as well a word that the sentence needs.
