#pragma once

namespace trefoil::runtime {

template <typename Node> struct ListLinks {
  Node *previous = nullptr;
  Node *next = nullptr;
  bool listed = false;
};

/// A list that never allocates, so that finishing a task cannot fail.
template <typename Node, ListLinks<Node> Node::*Links> class IntrusiveList {
public:
  Node *front() const { return front_; }
  Node *back() const { return back_; }
  static Node *after(const Node &node) { return (node.*Links).next; }
  static bool holds(const Node &node) { return (node.*Links).listed; }

  void pushBack(Node &node) {
    node.*Links = {.previous = back_, .listed = true};
    (back_ ? (back_->*Links).next : front_) = &node;
    back_ = &node;
  }

  void remove(Node &node) {
    const ListLinks<Node> links = node.*Links;
    (links.previous ? (links.previous->*Links).next : front_) = links.next;
    (links.next ? (links.next->*Links).previous : back_) = links.previous;
    node.*Links = {};
  }

private:
  Node *front_ = nullptr;
  Node *back_ = nullptr;
};

} // namespace trefoil::runtime
