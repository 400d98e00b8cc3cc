"""Which sounds trip a listener: the method of O'Neill and Carson-Berndsen (2023)."""
