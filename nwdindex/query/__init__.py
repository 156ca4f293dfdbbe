"""What can be asked, apart from any index: expressions, and how they are typed."""
